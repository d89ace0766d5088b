# Participants see the title, so keep the names of systems out of it.
title: Which picture do they mean?

# Shown on the last page. On Prolific, use the same code there and here.
completion_code: CB8200063

# Where people go at the end; {code} stands for the code above.
# If this is empty, those who came from Prolific go back to Prolific.
completion_url:

# After so long without an answer, a questionnaire is offered to someone else.
abandoned_after_minutes: 20
