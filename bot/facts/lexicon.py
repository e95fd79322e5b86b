"""The words that the rules know, by what they signal. Phrases are parted by commas; the longest wins.

These are the words of any project. A trade's own words come from the titles of its steps.
"""

# What can be done to finish a step: verbs (inflected by rule), then nouns and states.
ACTIONS = {
    "grant": (
        "approve, grant, issue, accept, authorize, authorise, sign off, consent, clear, release, certify, "
        "endorse, okay, determine, discharge, award, green light, stamp, go out, come through, go through, "
        "ok, ratify, sanction",
        "approval, issuance, acceptance, authorization, authorisation, signoff, ok, permit, permission, "
        "licence, license, certificate, certification, cert, clearance, decision, determination, go ahead, "
        "no objection, review, ready for pickup, ready for pick up, ready for collection, "
        "ready to collect, have no objection, has no objection",
    ),
    "sign": (
        "sign, countersign, counter sign, execute, engross, exchange, seal, ink, put pen to paper",
        "signature, countersignature, execution, agreement, contract, lease, deed, wayleave, easement",
    ),
    "deliver": (
        "deliver, arrive, land, offload, unload, drop off, reach, show up, come in, get there, supply, "
        "receive, turn up, roll in, get to you, sign for, get to site",
        "delivery, arrival, freight, shipment, truck, trucking, lorry, dock, consignment, on site, onsite, "
        "with you, your gate, your door, your yard, jobsite, job site, your site",
    ),
    "install": (
        "install, fit, set, mount, erect, go in, put in, seal, lay, hang, build, pour, go up, wire",
        "installation, fitting, erection, construction, fit out",
    ),
    "test": (
        "test, inspect, pass, witness, survey, validate, verify, audit, qualify, calibrate",
        "inspection, validation, verification, qualification, calibration",
    ),
    "connect": (
        "connect, energize, energise, activate, commission, turn up, turn on, switch on, power up, "
        "go live, hand over, light, provision, cut over, hook up, liven, go into service, hand off",
        "connection, energization, energisation, activation, turnup, handover, in service, "
        "ready for service, live, up and running, operational, permanent power, have power, power on, lit, "
        "handoff, ready for use",
    ),
    "make": (
        "manufacture, fabricate, produce, assemble",
        "fabrication, production, assembly",
    ),
    "finish": (
        "take place, finish, complete, wrap up, wrap, conclude, close out, finalize, finalise, carry out, "
        "achieve, end, button up, sign over",
        "completion, done, ready, in place, sorted",
    ),
    "start": (
        "make a start, start, begin, commence, kick off, get under way, get underway, mobilize, mobilise, "
        "break ground, get going, get started, go into",
        "commencement, kickoff, under way, underway",
    ),
    "ship": (
        "ship, dispatch, despatch, leave the factory, leave our, leave the",
        "ex works, departure",
    ),
}
# A step that one action finishes can be reported with the verbs of these too.
AKIN = {
    "grant": "sign test", "sign": "grant", "install": "connect", "connect": "install deliver",
    "test": "grant", "deliver": "", "make": "install", "ship": "deliver",
}  # fmt: skip
IRREGULAR = {
    "make": "made", "go": "went gone", "come": "came", "get": "got", "put": "put", "set": "set", "cut": "cut",
    "lay": "laid", "hang": "hung", "build": "built", "light": "lit", "begin": "began begun", "break": "broke",
    "leave": "left", "lose": "lost", "ok": "ok'd oked", "bring": "brought", "take": "took taken",
}  # fmt: skip
MOVING_VERBS = (
    "slip, move, put off, go back, knock back, drift, amend, replan, overrun, push, delay, postpone, "
    "defer, reschedule, shift, slide, extend, revise, change, bump, rebook, put back, set back, add, lose, "
    "knock, bring back, kick out, retime"
)
EARLIER_VERBS = "pull, pull in, bring forward, move up, pull forward, advance, improve"
# Their date is when somebody will talk or think about a step, not when it ends.
TALKING_VERBS = (
    "discuss, write, write to, chase, talk, speak, look into, follow up, reply, respond, revert, "
    "get back to, come back to, escalate, remind, debate, revisit, reassess, touch base, circle back, "
    "go over, report back, find out, inquire, enquire"
)

CUES = {
    # Tense.
    "future": "envisage, foresee, envision, counting on, planning on, working towards, working toward, "
    "heading for, to follow, projects, targets, aims, hopes, estimates, forecasts, intends, figure, "
    "lined up, locked in, on for, on the books, foreseen, envisaged, trending, tracking, will, 'll, shall, "
    "won't, going to, gonna, should, expect, expects, expected, expecting, anticipate, anticipates, "
    "anticipated, plan to, plans to, plan for, planned, planning to, intend, due, scheduled, booked, "
    "slated, set for, set to, on track, on course, on schedule, on target, target, targeting, targeted, "
    "aim, aiming, hope, hoping, estimate, estimated, forecast, projected, eta, promise, promised, commit, "
    "committed, commitment, to be, can, good for, looking at, looking like, looks like, likely, "
    "confirmed for, penciled, pencilled, count on, shooting for, holds, stands, programmed, reckon, "
    "about to, ready to, ready for, undertake, undertakes, guarantee, down for, firm, look for, watch for, "
    "pencil in, pencil us in, secured, hopeful, confident, can offer, goal, intention, plan is",
    "aux": "had the, had we, had you, saying, telling, is, are, am, 's, 're, 'm, be, was, were, has, have, "
    "had, 've, been, got, gets, get, did, does, do, being, remains, remain, goes, comes, says, said, tells, "
    "told",
    "bygone": "sent, spoke, met, wrote, came, went, gave, took, saw, heard, left, rang, found, held, brought",
    "state": "ready for pickup, ready for pick up, ready for collection, ready to collect, finished, "
    "in effect, in force, active, done, complete, live, in place, up and running, operational, "
    "under way, underway, sorted, on site, onsite, in service",
    "ongoing": "being, getting, to get, to have, needs, need, awaiting, waiting, pending, yet, before, "
    "until, till, once, when, after, must, for, to",
    "deed": "hereby, take this email as, take this as, consider this, this email is our, this is our, "
    "you have our, attached is, here is, here 's, enclosed is, find attached, find enclosed, is attached, "
    "have no objection, has no objection, have our, this confirms, serves as, constitutes",
    # What makes a statement no statement.
    "not": "not, n't, no, never, cannot, won't, unable, nothing, neither, nor, none, nobody, unlikely, "
    "impossible, doubt, doubtful, cant, wont, dont",
    "void": "disregard, ignore, withdrawn, withdraw, withdrawing, cancelled, canceled, cancel, is off, "
    "'s off, are off, off the table, no longer, scrap, scratch, forget, miss, missed, at risk, in doubt, "
    "in jeopardy, on hold, tbd, tbc, retract, retracted, rescinded, revoked, unrealistic, in error, "
    "by mistake, failed, rejected, refused, denied, suspended, out the window, is dead, is out, "
    "shaky, uncertain, questionable, in question, under threat, optimistic, too soon",
    "if": "if, unless, hypothetically, suppose, supposing, whether, were you to, were we to, should you, "
    "had we, had you, had the, in the event, otherwise, in theory, would have, could have, might have, "
    "rumor, rumour, for example, for instance, wish, wondering, i bet, i 'd bet, i 'll bet, "
    "my bet, i 'm betting, my money is on",
    "proviso": "if, unless, provided you, provided that, as long as, so long as",
    "maybe": "might, could, may, would, a chance, possibly, perhaps, maybe, a risk",
    "usual": "each month, each week, each year, typically, usually, normally, in general, generally, "
    "as a rule, on average, as little as, historically, every, last year, last time, standard lead time",
    "wish": "i told, we told, need, needs, needed, want, wants, wanted, require, requires, required, "
    "requested, asked, asking, must, deadline, prefer, would like, 'd like, you said, you mentioned, "
    "your schedule, your programme, let 's, i said, we said, i gave you, we gave you, you wrote, you hope, "
    "you want, you expect, you have down, you had down, requests, requesting, assumes, assumed",
    "partly": "partly, partially, partial, half, halfway, almost, nearly, mostly, %, percent, some of, "
    "most of, part of, draft, in principle, preliminary, so far, internally, first of",
    "elsewhere": "another customer, another client, another project, another site, another job, "
    "another tenant, other customer, other customers, other project, other site, other job, other tenant, "
    "different project, different site, different customer, different job, next door, unrelated, neighbor, "
    "neighbour, neighboring, neighbouring, residential customers, not yours, your other, our other, "
    "our last, previous project, previous job, wrong project, wrong site",
    "en route": "our plant, our factory, our works, our warehouse, our shop, our depot, our facility, "
    "the port, at port, customs",
    # Things that have dates but are not steps, unless a step's title names them.
    "event": "meeting, meet, meets, call, sync, walkthrough, walk through, lunch, dinner, webinar, "
    "workshop, training, conference, agenda, hearing, visit, tour, party, catch up, check in, standup, "
    "ceremony, holiday, vacation, closed, closure, maintenance, session, demo, presentation, invite, "
    "briefing, attend, drill, show, trade show, open house, downtime, offline, upgrade, join us",
    "aside": "term, date for you, date by, dates by, date to you, estimate by, schedule by, rates, "
    "take effect, takes effect, hours, invoice, invoices, invoiced, payment, paid, quote, quotation, "
    "price, pricing, fee, fees, deposit, rent, statement, expires, expire, expired, expiry, expiration, "
    "valid, lapses, lapsed, warranty, insurance, an update, update you, next update, further update, "
    "an answer, let you know, know more, response, comments, questions, drawings, drawing, manual, "
    "manuals, photos, minutes, report, a date, be in touch, ring, phone, check, ask, submitted, submit, "
    "resubmit, filed, receipt, applied, lodged, logged, generated, printed, ordered, order date, opened, "
    "created, assigned, out of the office, on leave, away, i 'm back, office, samples, sample, offer, "
    "news, last updated, cost, costs, tariff, discount, agenda, remittance, read, reading, bill, billed, "
    "charge, charges, resubmittal, resubmittals, offices, closes, due back, retire, retires, retiring, "
    "retirement, spare, spares, status update, update will, updates, back at work, back in the office",
    # What stands before a date that is not the news.
    "old": "from, was, were, had, originally, original, previously, previous, formerly, baseline, old, "
    "prior, initially, initial, instead of, rather than, in place of, not, than, dated, since, as of, "
    "as at, after, replaces, replacing, supersedes, vs, versus, beyond, past, following, ahead of, "
    "in time for, supposed to, meant to, contract date, letter of, email of, notice of",
    "new": "now, new, revised, current, currently, updated, latest, actual, instead, rescheduled, still",
    "move": "slippage, setback, holdup, cost us, costs us",
    "until": "until, till, til, before",
    "within": "in, within, next, about, around, roughly, approximately, allow",
    "later": "late, later, behind, longer, another, further, additional, extra, slippage, out by, adrift, "
    "to the right",
    "earlier": "early, earlier, sooner, ahead, forward",
    "hedge": "aim, aiming, aim to, hope, hoping, hope to, hopefully, should, probably, likely, tentatively, "
    "tentative, provisionally, provisional, around, roughly, approximately, estimated, targeting, "
    "best guess, if all goes well, if all goes to plan, all being well, weather permitting, "
    "fingers crossed, assuming, subject to, barring, at the earliest, at best, looking like, shooting for, "
    "penciled, pencilled, try, trying",
    # Requests.
    "ask": "until you, over to you to, down to you to, please, pls, plz, kindly, could you, can you, "
    "would you, will you, can u, request you, you must, you need to, you will need to, you 'll need to, "
    "need you to, you are required, you are requested, we ask, we request, grateful if, appreciate it if, "
    "appreciate if, be sure to, make sure, remember to, reminder to, would you mind, any chance you, "
    "you have to, invited to, do n't forget, can i get, can we get, could we get, could i get, "
    "can we have, could we have, may we have, ask that, asked to, ask you to, until we have your, "
    "until we get your, mind, do you mind, i could get, we could get, provided you, as long as you, "
    "until we receive, signed by you, you can pay, you may pay",
    "order": "sign, countersign, execute, pay, remit, wire, settle, send, provide, submit, resubmit, upload, "
    "return, get me, get us, resend, get it, get them, get that, get those, forward, share, give us, "
    "let us have, let me have, email me, email us",
    "lack": "need, needs, needed, require, requires, required, missing, awaiting, awaited, await, "
    "waiting on, waiting for, outstanding, overdue, past due, unpaid, payable, owed, owing, must, due, "
    "yet to receive, have n't received, have not received, for your signature, has to, have to, fall to, "
    "falls to, lacks, lacking, short of, yet to see, still to come from you, should be paid, "
    "for signature, review and sign, requests, requesting, appreciate a, 'd like a, would like a, awaits, "
    "ready for your signature, ready for your review, ready for your approval, do n't have your, "
    "do not have your, have n't got your, have n't seen your",
    "signing": "sign, signed, signature, signatures, countersign, execute, executed, execution, docusign, "
    "initial, esign, signing, autograph, initials, john hancock, for signature, review and sign, "
    "for your signature, signed by you, ready for your signature",
    "paying": "pay, paid, payment, remit, remittance, wire, settle, settled, transfer, fee, fees, deposit, "
    "invoice, balance, amount, $, £, €, funds, cheque, paying, settling, charge, charges, bill, check for, "
    "should be paid, you can pay, you may pay",
    "giving": "lodge, advise, confirm the, confirm your, bring, drop off, deliver, issue, hand in, "
    "get that, get those, get it, get them, let me know the, let us know the, let me know your, "
    "let us know your, send, provide, submit, resubmit, supply, share, upload, forward, furnish, email, "
    "return, resend, get me, get us, give us, give me, let us have, let me have, fill, complete, attach, "
    "provided, submitted, uploaded, supplied, sent, shoot, can i get, can we get, could we get, "
    "could i get, can we have, could we have, may we have, ping, nominate, until we have your, "
    "until we get your, sending, providing, submitting, sharing, forwarding, uploading, returning, "
    "emailing, email me, email us, i could get, we could get, be received, until we receive",
    "courtesy": "find, note, see, be advised, be informed, be aware, let me know, let us know, hesitate, "
    "feel free, contact, accept our, bear with, keep, disregard, ignore, consider, advise if, call, direct",
    # Absence.
    "away": "out today, out this week, out until, out through, off until, out on, out sick, "
    "at a conference, out of town, leave of absence, out of the office, out of office, ooo, on leave, "
    "annual leave, on vacation, on holiday, in holidays, on holidays, away, on pto, parental leave, "
    "maternity leave, paternity leave, sick leave, medical leave, travelling, traveling, absent, off work, "
    "'m off, am off, 'm out, am out, be out, be off, unavailable, sabbatical, not in the office, "
    "office is closed, offices are closed, limited access, abwesend, nicht im büro, absente, "
    "fuera de la oficina, jury duty, in the field, offline",
    "back": "back, return, returning, returns, again, reopen, reopens, reopening, resume, resuming, "
    "zurück, i 'm back, be in, in the office, at my desk",
    "gone": "finished up with, finished with the company, parted ways, stepped down, new role, "
    "another role, does not work for, does n't work for, does not work here, not with the company, "
    "is not employed, left us, has departed, no longer be working, no longer with, no longer work, "
    "no longer works, no longer working, no longer employed, no longer at, no longer an employee, "
    "no longer part of, has left, have left, 've left, i left, retired, last day, moved on, resigned, "
    "left the company, am leaving, 'm leaving, retiring, no longer monitored, no longer in use, "
    "no longer active, not anymore, no more with, no longer in our, left our, has since left, "
    "no longer here, not work here anymore, position elsewhere, another position, new position, "
    "new opportunity, other opportunities, no longer handle, no longer handling, no longer responsible, "
    "transferred to another, deactivated, separated from",
    # Grammar.
    "telling": "says, said, say, saying, tells, told, telling, according to, hear, heard, promising, "
    "promised, promises, advises, advised, reports, confirms",
    "break": "which, ;, but, however, so, whereas, while, although, though, therefore, meaning, "
    "which means, which puts, separately, meanwhile, then, hence",
    "reason": "because, due to, owing to, as a result of, thanks to, on account of, now that, given",
    "pause": ":, -, (, ), |",
    "person": "i, we, you, they, he, she, u",
    "staff": "inspector, reviewer, examiner, engineer, engineers, legal, manager, security, counsel",
    "pronoun": "same, it, that, this, these, those, both, everything, all, them, there, one, ours, yours",
    "article": "the, a, an, our, your, their, its, my, his, her",
    "filler": "gang, installer, installers, fitters, driver, inspector, reviewer, examiner, legal, "
    "manager, unit, units, goods, equipment, material, materials, application, request, following on, "
    "case, worst, last, folks, lads, side, estimate, word, answer, outlook, version, bottom line, fyi, "
    "heads up, figure, sometime, utility, landlord, tenant, vendor, supplier, owner, client, council, "
    "city, town, county, contractor, factory, company, department, board, of, on, in, at, by, to, for, "
    "with, and, or, as, per, up, out, yes, yep, yeah, ok, okay, sorry, unfortunately, also, just, already, "
    "very, only, no later than, not later than, on or before, no change, no changes, no problem, "
    "no worries, no issues, no comments, without, as planned, as promised, as scheduled, as expected, "
    "as requested, as discussed, date, dates, day, time, timing, timeline, status, work, works, job, "
    "order, crew, team, guys, engineer, engineers, technician, tech, good, news, good news, bad news, "
    "thanks, hi, hello, dear, re, fw, fwd, well, realistically, best, earliest, final, fully, formally, "
    "officially, successfully, finally, morning, afternoon, eod, cob, end of day, things, slot, "
    "appointment, schedule, programme, program, milestone, record, project, site, plan on, right, here, "
    "who, which, what, definitely, confirm, confirmed, confirming, afraid, pleased, happy, regret, advise, "
    "inform, more, like, say, call it, make it, lead, update, people, from you, from us, from our side, "
    "with no, as i said, as we said, like i said, like we said, make that, pencil, yourselves, "
    "nothing 's changed, nothing has changed, nothing changes, as agreed, all being well, shows, "
    "practical, letter, copy",
}
# With "I" or "my". From a party these mark an estimate; from anyone else, no fact.
GUESSES = frozenset({"guess", "guessing", "suspect", "hunch", "imagine"})
BULK_SENDERS = frozenset({"news", "newsletter", "marketing", "promo", "promotions", "offers"})
# Action words that also name the thing.
PAPERS = frozenset(
    {"permit", "licence", "license", "certificate", "consent", "agreement", "lease", "wayleave", "easement"}
    | {"survey", "inspection", "witness", "audit", "deed", "contract"}
)
