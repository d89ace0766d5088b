# Participants see the title, so keep the names of players out of it.
title: A game about pictures

# Shown on the last page. On Prolific, use the same code there and here.
completion_code: C3ACAE778

# Where people go at the end; {code} stands for the code above.
# If this is empty, those who came from Prolific go back to Prolific.
completion_url:

# After so long without a move, a sitting no longer counts when players and boards are shared out.
abandoned_after_minutes: 20
