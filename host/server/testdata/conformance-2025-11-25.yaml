# Scenarios of revision 2025-11-25 that cannot apply. The test fails if one of them passes.
server:
  # These need a session, in which the server sends a request and a later POST answers it.
  # Cellarer keeps none; its plugins ask by the input-required results of revision 2026-07-28.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  # It only warns that the server gives no session id.
  - server-sse-multiple-streams
  # A subscription lives in a session too, and the server does not declare the capability.
  - resources-subscribe
  - resources-unsubscribe
  # A plugin's log is for its author, and is never sent to a client. The server does not
  # declare the logging capability.
  - tools-call-with-logging
