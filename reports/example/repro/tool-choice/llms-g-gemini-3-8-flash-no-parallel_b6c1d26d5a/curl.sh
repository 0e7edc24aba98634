#!/bin/sh
cd "$(dirname "$0")" || exit
# The request that shows the fault.
curl -sS 'http://127.0.0.1:42337/v1/chat/completions' -H 'content-type: application/json' --data-binary @request.json
echo
# Its unchanged twin.
curl -sS 'http://127.0.0.1:42337/v1/chat/completions' -H 'content-type: application/json' --data-binary @twin.json
