# Checks of revision 2026-07-28 that cannot apply. The test fails if one of them passes.
server:
  # These want a tool that changes the list of tools or prompts, and only a person can
  # install a plugin. TestListeningClientHearsOfANewTool covers the notification.
  - server-stateless:sep-2575-server-sends-tools-list-changed-on-subscription
  - server-stateless:sep-2575-server-sends-prompts-list-changed-on-subscription
# Not scored by the suite, and failing: the optional tasks extension, which Cellarer does not
# offer, and json-schema-2020-12, whose schema is refused at install because clients drop such tools.
