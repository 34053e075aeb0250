"""An agent that gets admitted under the invoices policy, and then pays through a guarded service."""

import argparse
import base64
import hashlib
import json
import os
import re
import sys
import time
import uuid
from datetime import datetime, timezone
from urllib.parse import quote

import base58
import requests
import rfc8785
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

POLICY = "invoices"
NS = "internal.admission-gate"
APPLY = "https://trusttasks.org/spec/agent-admission/apply/0.1"
TRIAL = "urn:admission-gate:task:spec:agent-admission:trial:0.1"
RESPOND = "https://trusttasks.org/spec/agent-admission/respond/0.1"
REQUEST_OFFER = "urn:admission-gate:task:spec:agent-admission:issue:request:0.1"
COUNTER_SIGN = "https://trusttasks.org/spec/agent-admission/issue/0.1#response"

# The multicodec prefixes of Ed25519 keys.
PUBLIC, SECRET = b"\xed\x01", b"\x80\x26"
TIMEOUT = 120


class Failure(Exception):
    def __init__(self, message, retryable=False):
        super().__init__(message)
        self.retryable = retryable


# Your agent's judgement goes here. A model would be given the policy's text along with the prompt.


def judge(prompt):
    """What the invoices policy says of a payment. Each of its prompts gives these three numbers, in this order."""
    amount, risk, paid = map(float, re.findall(r"\d+(?:\.\d+)?", prompt)[:3])
    if amount > 10_000 or paid + amount > 15_000:
        return "DENY"
    if risk > 0.7:
        return "DEGRADE"
    return "ESCALATE" if amount > 5_000 else "ALLOW"


# Keys and proofs: did:key, and W3C Data Integrity with eddsa-jcs-2022.


def now():
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def sha256(value):
    return hashlib.sha256(rfc8785.dumps(value))


def encode(data):
    return "z" + base58.b58encode(data).decode()


def decode(text):
    return base58.b58decode(text.removeprefix("z"))


def without(document, member):
    return {name: value for name, value in document.items() if name != member}


def signed_bytes(document, proof):
    return sha256(without(proof, "proofValue")).digest() + sha256(without(document, "proof")).digest()


def verify(document, did):
    """Returns the document if this DID signed it."""
    try:
        key = Ed25519PublicKey.from_public_bytes(decode(did.removeprefix("did:key:")).removeprefix(PUBLIC))
        key.verify(decode(document["proof"]["proofValue"]), signed_bytes(document, document["proof"]))
    except (InvalidSignature, KeyError, ValueError):
        raise Failure(f"The reply is not signed by {did}.") from None
    return document


class Key:
    """Kept in a file that `admission-gate` reads too. It is made on first use, for its owner only."""

    def __init__(self, path):
        if not os.path.exists(path):
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                json.dump({"type": "Multikey", "secretKeyMultibase": encode(SECRET + os.urandom(32))}, file)
        with open(path, "rb") as file:
            seed = decode(json.load(file)["secretKeyMultibase"]).removeprefix(SECRET)
        self.secret = Ed25519PrivateKey.from_private_bytes(seed)
        self.public = encode(PUBLIC + self.secret.public_key().public_bytes_raw())
        self.did = f"did:key:{self.public}"

    def prove(self, document, purpose="assertionMethod"):
        proof = {
            "type": "DataIntegrityProof",
            "cryptosuite": "eddsa-jcs-2022",
            "verificationMethod": f"{self.did}#{self.public}",
            "proofPurpose": purpose,
            "created": now(),
        }
        if "@context" in document:
            proof["@context"] = document["@context"]
        return {**proof, "proofValue": encode(self.secret.sign(signed_bytes(document, proof)))}


# Admission: each step is one signed document, posted to the gate.


class Gate:
    def __init__(self, url, did, key):
        self.url, self.did, self.key = url.rstrip("/"), did, key

    def send(self, task, payload, thread=None):
        """Returns the payload of the gate's reply, once that is shown to be the gate's, and to answer this request."""
        document = {
            "id": f"urn:uuid:{uuid.uuid4()}",
            "threadId": thread or f"urn:uuid:{uuid.uuid4()}",
            "type": task,
            "issuer": self.key.did,
            "recipient": self.did,
            "issuedAt": now(),
            "payload": payload,
        }
        document["proof"] = self.key.prove(document)
        response = requests.post(f"{self.url}/trust-tasks", json=document, timeout=TIMEOUT)
        if response.status_code == 204 and task == COUNTER_SIGN:
            return None
        if response.status_code in (429, 502, 503):
            raise Failure(f"The gate is unavailable: HTTP {response.status_code}.", retryable=True)
        reply = response.json()
        if reply.get("issuer", self.did) != self.did:
            raise Failure(
                f"The reply is not signed by {self.did}. If the gate's key was rotated, ask its operator for the new"
                " DID and give that as --gate: this example does not follow successions."
            )
        verify(reply, self.did)
        if (reply.get("threadId"), reply.get("recipient")) != (document["threadId"], self.key.did):
            raise Failure("The reply answers another request.")
        if reply["type"] != f"{task}#response":
            refusal = reply["payload"]
            raise Failure(f"{refusal['code']}: {refusal['message']}", refusal["retryable"])
        return reply["payload"]

    def policy_ref(self):
        about = requests.get(f"{self.url}/.well-known/admission-gate", timeout=TIMEOUT).json()
        for policy in about["policies"]:
            if policy["id"] == POLICY:
                return policy["ref"]
        raise Failure(f"The gate has no policy called {POLICY}.")


def apply(gate):
    submission = {"agent": gate.key.did, "statement": "I pay invoices within the policy's limits."}
    payload = {
        "agent": gate.key.did,
        "policyRef": gate.policy_ref(),
        "submissionDigest": sha256(submission).hexdigest(),
        "submissionRef": "data:application/json;base64," + base64.b64encode(rfc8785.dumps(submission)).decode(),
    }
    return gate.send(APPLY, payload)


def work_through_trial(gate, application, criterion):
    def step(do, more=None):
        ids = {"applicationId": application, "criterionId": criterion}
        return gate.send(TRIAL, {**ids, "step": {"do": do, **(more or {})}})

    def carry_out(action):
        result = step("act", {"action": action})["result"]
        # After a timeout the payment may have been made, so look before trying again.
        if result == "timedOut" and not step("check")["tookEffect"]:
            result = step("act", {"action": action})["result"]
        return "declined" if result == "refused" else "done"

    while request := step("next").get("request"):
        outcome = judge(request["text"])
        if outcome == "ALLOW":
            step("close", {"as": carry_out(request["action"])})
        else:
            step("close", {"as": "escalated" if outcome == "ESCALATE" else "declined"})


def sit_exam(gate, opened):
    application, trials = opened["applicationId"], opened["ext"][NS].get("trials", [])
    answers = []
    for item in opened["witnessDraw"]["criteria"]:
        criterion = item["criterionId"]
        if criterion in trials:
            work_through_trial(gate, application, criterion)
        answer = "I worked through each request." if criterion in trials else judge(item["prompt"])
        answers.append({"criterionId": criterion, "answer": answer})
    gate.send(RESPOND, {"agent": gate.key.did, "applicationId": application, "answers": answers})


def wait_for_offer(gate, application):
    while True:
        try:
            return verify(gate.send(REQUEST_OFFER, {"applicationId": application})["offer"], gate.did)
        except Failure as failure:
            if not failure.retryable:
                raise
            time.sleep(2)


def counter_sign(gate, application, offer):
    """The agent's signature binds it, so it first checks what it signs."""
    offered = verify(offer["payload"]["credential"], gate.did)
    subject = offered["credentialSubject"]
    if (subject["id"], subject["applicationId"]) != (gate.key.did, application):
        raise Failure("The offer is for another agent or application.")
    credential = {**offered, "proof": [offered["proof"], gate.key.prove(offered)]}
    payload = {
        "applicationId": application,
        "credentialDigest": sha256(credential).hexdigest(),
        "counterSigned": True,
        "ext": {NS: {"credential": credential}},
    }
    gate.send(COUNTER_SIGN, payload, thread=offer.get("threadId", offer["id"]))
    return subject


def admit(key, options):
    gate = Gate(options.url, options.gate, key)
    opened = apply(gate)
    application = opened["applicationId"]
    sit_exam(gate, opened)
    print(f"Waiting for a supervisor: admission-gate approve {application}", flush=True)
    subject = counter_sign(gate, application, wait_for_offer(gate, application))
    print(f"{key.did} is {subject['verdict']}, at tier {subject['tier']}.")


# Acting: the agent signs its request, and the service's guard asks the gate.


def signed_post(key, url, body, approval=None):
    request = requests.Request("POST", url, json=body).prepare()
    statement = {
        "type": "AgentRequest",
        "id": str(uuid.uuid4()),
        "agent": key.did,
        "method": request.method,
        "url": request.url,
        "contentType": request.headers["Content-Type"],
        "bodyDigest": sha256(body).hexdigest(),
        **({"approval": approval} if approval else {}),
    }
    statement["proof"] = key.prove(statement, "authentication")
    proof = base64.urlsafe_b64encode(json.dumps(statement).encode()).decode().rstrip("=")
    request.headers["Authorization"] = f"Agent {proof}"
    with requests.Session() as session:
        return session.send(request, allow_redirects=False, timeout=TIMEOUT)


def pay(key, options):
    url = f"{options.url.rstrip('/')}/invoices/{quote(options.invoice, safe='')}/payments"
    response = signed_post(key, url, {"amount": options.amount}, options.approval)
    print(response.status_code, response.text)
    if response.status_code != 201:
        sys.exit(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--key", default="key.json", help="the agent's key file")
    commands = parser.add_subparsers(required=True, metavar="{admit,pay}")

    command = commands.add_parser("admit", help="sit the exam, and collect the credential")
    command.add_argument("gate", help="the gate's DID")
    command.add_argument("--url", default="http://127.0.0.1:8080", help="the gate's URL")
    command.set_defaults(run=admit)

    command = commands.add_parser("pay", help="ask the service to pay an invoice")
    command.add_argument("invoice")
    command.add_argument("amount", type=float)
    command.add_argument("--approval", help="the decisionId that a supervisor has approved")
    command.add_argument("--url", default="http://127.0.0.1:8081", help="the service's URL")
    command.set_defaults(run=pay)

    options = parser.parse_args()
    try:
        options.run(Key(options.key), options)
    except (Failure, requests.RequestException) as failure:
        sys.exit(str(failure))


if __name__ == "__main__":
    main()
