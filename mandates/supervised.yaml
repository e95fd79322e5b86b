# Supervised: every mail to an outsider waits for a yes.
# Denials come first, then asks, then allows. Anything else is asked about.
# The bot never pays, signs or deletes, whatever is written here.
name: supervised

deny:
  - clause: Never write to a party that is reached only through another.
    when: {to: indirect_party}

ask:
  - clause: Ask counsel before waiving a right or giving notice.
    when: {kind: legal}
  - clause: Ask before committing money, or accepting a date or terms.
    when: {kind: commit}
  - clause: Ask before writing to a new address.
    when: {to: new_address}
  - clause: Ask before writing to a binding party or a regulator.
    when: {class: [binding, regulator]}
  - clause: Ask before writing to a senior contact.
    when: {to: senior_contact}
  - clause: Ask before sending an outsider prose that a model wrote.
    when: {to: outsider, written_by: model}
  - clause: Ask before sending an outsider text that a member edited.
    when: {to: outsider, written_by: member}
  - clause: Ask before asking one party to press another.
    when: {kind: press}
  - clause: Ask before sending any status request.
    when: {kind: status_request}

allow:
  - clause: Record, remind and escalate inside the team.
    when: {to: team}
