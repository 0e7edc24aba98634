#!/bin/sh
cd "$(dirname "$0")" || exit
# The request that shows the fault.
curl -sS 'http://127.0.0.1:41841/v1/chat/completions' -H 'content-type: application/json' --data-binary @request.json
