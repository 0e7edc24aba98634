#!/bin/sh
# Reads these variables: UPSTREAM_KEY
cd "$(dirname "$0")" || exit
# The request that shows the fault.
curl -sS 'http://127.0.0.1:39603/v1/chat/completions' -H 'content-type: application/json' -H "authorization: Bearer ${UPSTREAM_KEY}" -H 'x-portkey-provider: google' -H 'x-portkey-custom-host: http://127.0.0.1:40657' -H 'x-portkey-strict-open-ai-compliance: false' --data-binary @request.json
echo
# Its unchanged twin.
curl -sS 'http://127.0.0.1:39603/v1/chat/completions' -H 'content-type: application/json' -H "authorization: Bearer ${UPSTREAM_KEY}" -H 'x-portkey-provider: google' -H 'x-portkey-custom-host: http://127.0.0.1:40657' -H 'x-portkey-strict-open-ai-compliance: false' --data-binary @twin.json
