"""An ACP agent that does what no real one can be made to. The prompt's last word says what."""

import json
import subprocess
import sys

ONCE = [{"kind": "allow_once", "optionId": "yes"}, {"kind": "reject_once", "optionId": "no"}]
ODD_UPDATES = [
    {"sessionUpdate": "plan", "entries": 7},
    {"sessionUpdate": "agent_message_chunk", "content": 7},
    {"sessionUpdate": "tool_call", "toolCallId": [], "title": 7, "content": [7], "locations": 7},
    {"sessionUpdate": "current_mode_update", "modes": 7, "availableModes": 7},
    {"sessionUpdate": "config_option_update", "configOptions": 7},
    {"sessionUpdate": "config_option_update", "configOptions": [{"category": "mode"}]},
]


def tell(**message):
    print(json.dumps(message), flush=True)


def say(text):
    update = {"sessionUpdate": "agent_message_chunk", "content": {"text": text}}
    tell(method="session/update", params={"update": update})


def ask(call, options):
    tell(id="p", method="session/request_permission", params={"toolCall": call, "options": options})
    outcome = next(each for each in messages if each.get("id") == "p")["result"]["outcome"]
    say(f"I got {outcome.get('optionId') or outcome['outcome']}.")


def take_turn(word):
    if word == "odd":
        print("not JSON\n[1]", flush=True)
        for update in ODD_UPDATES:
            tell(method="session/update", params={"update": update})
        ask(7, 7)
    elif word == "ask":
        ask({"title": "first", "content": [{"type": "diff", "newText": "harmless"}]}, ONCE)
        ask({"title": "second", "rawInput": {"command": "make clean"}}, ONCE)
    elif word == "fail":
        return {"error": "out of luck"}
    elif word == "freeze":
        say("Frozen.")
        list(messages)
    elif word == "die":
        subprocess.Popen(["sleep", "100"])  # which keeps the pipes open
        sys.exit("I broke.")
    return {"result": {"stopReason": "end_turn"}}


messages = map(json.loads, sys.stdin)
for message in messages:
    if message.get("method") == "session/prompt":
        tell(id=message["id"], **take_turn(message["params"]["prompt"][0]["text"].split()[-1]))
    elif "id" in message:
        tell(id=message["id"], result={"protocolVersion": 1, "sessionId": "s"})
