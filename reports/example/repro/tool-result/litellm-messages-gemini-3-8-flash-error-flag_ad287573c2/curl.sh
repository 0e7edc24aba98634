#!/bin/sh
cd "$(dirname "$0")" || exit
# The request that shows the fault.
curl -sS 'http://127.0.0.1:41841/v1/messages' -H 'content-type: application/json' -H 'anthropic-version: 2023-06-01' --data-binary @request.json
echo
# Its unchanged twin.
curl -sS 'http://127.0.0.1:41841/v1/messages' -H 'content-type: application/json' -H 'anthropic-version: 2023-06-01' --data-binary @twin.json
