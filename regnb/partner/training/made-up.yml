# Made-up chat, written by a model, to put around people's descriptions: the corpora's players wrote more carefully
# than most people do, and hardly ever corrected each other. Each list is parted by |, and {list} draws from one.
# [Brackets] are a mention of one picture, and <these> of several. {name}, {short}, {head}, {thing}, {detail} and
# {adjective} are drawn from people's descriptions. A list in capitals is a whole message with that act.
PLAIN: >-
  [{name}]|[{name}]|[{name}]|[{name}]|[{name}]|[{name}]|[{name}]|[{short}]|[{short}]|[{short}]|[{name}]?|[{name}].|{opener} [{name}]|{opener} [{name}]
  |{opener} [{short}]|{framed}|{framed}|{framed}|{pair}|{pair}|{pair}|{pointing}|{denying}|{denying}|{opener} {denying}
  |{naming}|{opener} <{group}>|{plural}|[{foreign}]|[{compared}]|{opener} [{compared}]|{asking}
CHAT: "{talk}|{talk}|{talk}|{talk}|{away}|{away}|{inserted}|{talk}, {talk}|{remark}|{choosing}|{choosing}|{sharing}"
"YES": "{yes}|{yes}|{right}|{right}|{yes}, {right}|{yes} {right}|{right}, {praise}|{yes}, {praise}|{yes}, [{name}]|{right}. {opener} [{name}]"
"NO": "{no}|{no}|{no}, {disagree}|{disagree}|{no}, [{name}]|{no} [the {short}]|{no}, {framed}|{no}, {lacking}|{lacking}"
WRONG: >-
  {wrong}|{wrong}|{wrong}|{no}, {wrong}|{no} {wrong}|{oops} {wrong}|{wrong}, {again}|{no}, {wrong}. {again}|{again}|{no}, {again}
  |{no}, {other}|{no} wait, {other}|{oops} {other}|{other}|{wrong}, {other}|{wrong}, [{name}]|{wrong}. {meant} [{name}]
  |{no}, {meant} [{name}]|{oops} {meant} [{name}]|{no}, {wrong}, [{short}]
PUZZLED: >-
  {puzzled}|{puzzled}|{puzzled}|{puzzled}|{hmm} {puzzled}|{hmm}, {puzzled}|{puzzled} {several}|{several}|{several}, {puzzled}
  |{puzzled} {unseen}|{unseen}|{unseen}, {puzzled}|{hmm} {unseen}|{puzzled} [the {short}] or [the {short}]?
MORE: >-
  [{he}] has {thing}|[{he}] has {thing}|[{he}]'s got {thing}|[{he}] is {detail}|[{he}]'s {detail}|[{he}] is {adjective}|[{detail}]|[{detail}]
  |and [{he}] is {detail}|and [{he}] also has {thing}|[they] are {detail}|[they] have {thing}|[with {thing}]|[and {thing} {where}]
  |there's {thing} {beside} [{him}]|[{thing} {where} too]|also [{thing} {where}]|oh and [{he}] has {thing}|[{his}] {head} is {adjective}
  |plus [{thing}]|you can see {thing} {beside} [{him}]|[{he}] doesn't have {thing}|[but not {detail}]|[{detail}], {remark}|and there is [{thing} {where}]

opener: >-
  ok|okay so|lol|hmm|umm|yo|omg|ngl|tbh|haha|next|now|and|maybe|def|gotta be|i'd go with|gimme|pick|click|find|it's|this is
  |how bout|wbu|what about|look at|i love|i vote|select|next up|next is|this time|choose|have a look at|the target is|do you mean
  |is it|there is|the picture with|I want|can you find|take|mine is|do you have|i have|check out|go for|tap
framed: >-
  [{name}] is cute|[{name}] looks great|[{name}] wins|[{name}] is my fave|is [{name}] still there|[{name}] goes next|i like [{name}]
  |[{name}] ftw|show me [{name}]|where is [{name}]|[{name}] is so funny|can you see [{name}]|i don't like [{name}]|I would put [{name}] last
  |i think [{name}] is the best|I pick ‘[{name}]’|the one called “[{short}]”|{sharing} [{name}]|[{name}] {inserted_code}|{inserted_code} [{name}]
pair: >-
  {liking} [{the}] and [{the}]|{liking} [{the}] and [{the}]|{liking} [{the}] and also [{the}]|[{the}] or [{the}]|[{the}], or [{the}]?
  |[{the}] and [{the}] are {nice}|both [{the}] and [{the}]|i prefer [{the}] to [{the}]|[{the}] is nicer than [{the}]|[{the}] first, then [{the}]
  |it's between [{the}] and [{the}]|{liking} [{the}] plus [{the}]|[{the}] as well as [{the}]|two picks: [{short}] and [{short}]|[{the}] vs [{the}]
  |{liking} [{the}], and [{the}] too|[the one with {thing}] and [the one with {thing}]|[the {short} one] and [the {short} one]|{liking} [{short}] & [{short}]
  |{liking} [{the}] but [{the}] is ok|[{short}] + [{short}]|my favourites are [{the}] and [{the}]
liking: i like|I love|i'll take|keep|let's use|pick|I want|give me|i'd choose|send me|we need|drop|compare|print|i'm torn between
nice: nice|my favourites|the best|great|good|both fine|similar|next
plural: >-
  <they both> look {nice}|<both of them> are {nice}|i like <both>|<those two> are {nice}|<they> are {nice}|take <them both>|<both> please
  |let's keep <these two>|<the two of them> will do|i want <the pair>|<both pics> are {nice}|i like <all of them>|send me <those>
group: both {head}s|both of the {head}s|the two {head} pictures|all the {head}s|all three {head}s|those {head}s|the {adjective} ones|both {adjective} ones|the other {head}s
pointing: >-
  [{name}], [{he}] looks so calm|[{name}] because [{he}] seems nice|i like [{name}], [{his}] colour is great|[{name}] since [{his}] face is funny
  |look at [{name}], i love [{him}]|[{name}]? [{he}]'s the best|[{name}], let's pick [{him}]|[{name}] and [{his}] big smile|[{he}] looks older than [{name}]
  |although [{he}] looks odd, i pick [{name}]|even if [{he}] is small, [{name}] wins|ok, [{him}] then|i like [{him}]|is [{he}] {detail}?|does [{he}] have {thing}?
denying: >-
  [the {head} that is not {adjective}]|[the {head} that isn't {detail}]|[the one without {thing}]|[{the}, not {the}]|[{the}, not {the}]|[not {the}]
  |[{head} with no {short}]|[{name}, no {short}]|[the {head} not {detail}]|[not {the} but {the}]|[not {the}, {the}]|[{short} but not {detail}]
  |[the {head} who doesn't have {thing}]|[the one where there is no {head}]|[no {short} in it]|[{the} rather than {the}]|[{name} (not the one {detail})]
  |[the one that has no {head}, just {thing}]|[{short} without {thing}]|[the only one with no {short}]|[{head} isnt {detail}]
compared: >-
  the {more} one|the {more} {head}|the {most} {head}|the {most} one|{head} on the left|the {head} on the right|the one with more {head}s
  |the {more} of the two {head}s|{thing} in the top left corner|the {head} is {more} than the others|{head} at the bottom of the picture
more: bigger|smaller|darker|closer|brighter|older|taller|longer|further|younger
most: biggest|smallest|darkest|closest|brightest|oldest|tallest|most colourful|most crowded
naming: >-
  let's call [{him}] [{nickname}]|i'll call [{him}] [{nickname}]|[{name}] aka [{nickname}]|[{name}], also known as [{nickname}]
  |we can name [{him}] [{nickname}]|i call [{him}] [{nickname}]|[{nickname}]|{opener} [{nickname}]
nickname: >-
  Bob|Captain Hook|mr grumpy|grandma|Sir Wiggles|big bertha|the beast|fluffy|Lady Di|old faithful|elvis|the professor|batman
  |uncle joe|Steve|sparky|the potato|queen bee|darth vader|noodle|Mrs Smith|the boss|gandalf
foreign: >-
  le chien sur la plage|l'homme avec le chapeau rouge|der Mann mit dem blauen Hemd|das rote Haus|el perro negro en la calle|la chica con la bicicleta
  |la casa con la porta verde|de man met de fiets|mannen med den röda bilen|o gato na janela|la voiture à côté du café|die Frau auf der Bank
asking: >-
  what colour is [{the}]?|is there {thing} in [it]?|is [{he}] {detail}?|what is [{he}] doing?|do you mean [{the}]?|[{the}], right?
  |how many people are in [it]?|is [it] indoors or outdoors?|where is [{he}]?|what is [{he}] wearing?|is [it] {adjective}?
the: the {short}|the {short}|the {long}|the {long}|the one with {thing}|the {adjective} {head}|the {short} one|that {short}
he: it|it|he|he|she|that one|this one
him: it|him|her|that one
his: its|his|her
where: in the background|in the back|on the ground|nearby|in front|off to the side|in the corner|behind
beside: next to|behind|beside|in front of|near|under|on
remark: >-
  lol|lmao|haha|hahaha|tbh|imo|imho|ngl|fr|btw|idk|rofl|omg|ofc|obv|pls|plz|tho|though|hehe|xd|smh|lolol|bro|dude|mate|i guess|i think
  |i reckon|for sure|maybe|probably|please|then|no cap|for real|honestly|obviously|i suppose|if you ask me|no doubt|for me|:)|:D|;)|:P
  |..|.|!!|thanks|kinda|lmfao|jk|af|100%|hands down|all the way|i'd say|this time|definitely|def|prob|rn|anyway|u know|or what|eh|again

talk: >-
  hi there|hello, how are you?|good morning|how was your weekend?|nice weather today|thanks a lot|my internet is slow|where are you from?
  |i need a coffee|what time is it?|it is raining here|good game|see you later|no idea what time it is|that was fun|are you ready?
  |my keyboard is broken|i had pizza for lunch|long day at work|have a nice evening|this is hard|you there?|what do you do for a living?
  |the weather is awful|i'm fine, thanks|it's getting late|cheers|bye|wow|gg|are you a bot?|what's your name?|hey|hi!|who are you?
  |how many rounds are left?|this game is fun|no worries|no problem|no rush|not bad, you?|my {own} is {trouble}|sorry, my {own} is {trouble}
  |ugh, the {own} is {trouble} again|i have to pick up my {own} at five|i missed the bus this morning|my train was late today|did you watch the match last night?
  |we should get lunch after this|i'm eating a sandwich right now|my back hurts from this chair|it's freezing in my office|how long does this take?
  |do we get paid for this?|i just bought a new {own}|my {own} says hi|can you hear me?|is the page loading for you?|what a day|i love this song
  |tell me a joke|how old are you?|i'm going to the beach tomorrow|gotta take the car to the garage later|my brother has a boat like mine at home
  |the meeting moved to 3pm|did you get my email?|happy birthday!|sorry for the typos|let's start|shall we begin?|ready when you are|good luck
own: cat|dog|laptop|phone|wifi|kid|mouse|battery|neighbour|printer|car|sister|boss|screen|baby|roommate|bike|oven|tea
trouble: acting up|making noise|so slow today|driving me mad|on my keyboard|dying|calling me|being loud|frozen|going off
away: >-
  brb|one sec|give me a minute|wait|hold on|back|i'm back|{leaving}, {errand}|{leaving} {errand}|{leaving}, {errand}|{errand}, {leaving}
leaving: brb|one sec|hang on|afk|gimme 2 mins|sorry|be right back|just a moment|gtg|back in 5|hold on
errand: >-
  phone|doorbell|kettle|bathroom|someone's at the door|the phone rang|getting water|the dog needs to go out|pizza is here|delivery guy|coffee
  |baby woke up|laundry|lunch|my boss wants me|need my charger|feeding the cat|mailman|toilet|kids|grabbing a snack|fire alarm
inserted: >-
  {medium} omitted|‹{medium} omitted›|({medium})|{person} sent a {medium}|This message was deleted|You deleted this message|{person} joined the chat
  |{person} left the group|{person} is typing...|Missed voice call|Missed video call|{person} reacted to your message|{person} changed the group photo
  |Messages are end-to-end encrypted|{person} pinned a message|(edited)|IMG_2041.jpg (file attached)|{person} shared a location|Seen 10:42|{inserted_code} thanks
  |{inserted_code} are you there?|{person} has started screen sharing|Forwarded|{person} added {person}|Call ended, 5 min
medium: image|video|sticker|Media|audio|photo|voice message|document|Contact card|attachment
person: Someone|User 2|Guest|Your contact|Admin|A member
inserted_code: "@someone|:thumbsup:|:joy:|https://example.org/a|www.example.org|😀|👍"
sharing: see https://example.org/a|check this out www.example.org|here's the link https://example.org/a|@someone look|cc @someone
choosing: >-
  which one do you like best?|which one do you prefer?|which is your favourite?|which one should go next?|which one would you pick?|what do you think?
  |which one shall we start with?|what's next?|which do you want to do first?|which one is the cutest in your opinion?|who goes first?|your turn
  |what would you choose?|which one would you buy?|any preference?|you pick|next one please|which ones are left?|what else is there?|what do you like?
  |i can't decide|hard to choose|i'm not sure which i like more|which one next?|which would your mum like?|i don't know which is prettier|up to you

"yes": yes|yes|yeah|yep|yup|ya|Yes!|yess|yea|ok|sure|mhm|uh huh|aye|indeed|y
right: >-
  that's it|that's the one|correct|right|exactly|you got it|bingo|that one|spot on|perfect|nailed it|that is the one i meant|that's right
  |got it|found it|i see it|there you go|you found it|precisely|that's what i meant|right one|good pick|you're right|the very one|that's him|that's her
  |got it in one|bang on|on the money|ding ding ding|oh i see now|i know which one you mean|we have a match|that's my picture|not wrong|100% right|gotcha
praise: well done|nice job|thanks|great|good job|nice|awesome|brilliant
"no": no|no|no|nope|nah|No.|noo|no no|naw|nuh uh|negative|n
disagree: >-
  i don't think so|i disagree|i don't like [it]|[it]'s ugly|i'd rather not|not my taste|[that one] is boring|not really|i wouldn't say so|[it] isn't that nice
  |you're wrong about [it] being cute|not a fan|[he] isn't|[it] doesn't|there isn't|i don't agree|[it] is not my favourite
lacking: i don't have that one|don't have it|not this time|i do not|not on my board|i dont have that|different
wrong: >-
  wrong one|wrong one|not that one|not that one|that's not it|wrong|wrong picture|wrong pic|incorrect|that's the wrong one|not this one|not that
  |that isn't the one|that's not the one i meant|not what i meant|you picked the wrong one|you got the wrong photo|you misunderstood|i didn't mean that one
  |close but no|almost, but not quite|not quite|that's not right|that ain't it|not him|not her|wrong guy|wrong {head}|not that {head}|you missed|bad guess
  |that's a different one|you've mixed them up|mistake|way off|that's not mine|you're looking at the wrong one|that's not the one i'm talking about
  |undo that|scratch that|not correct|thats not it|i wasn't talking about that one|nice try, but no|you have the wrong image|doesn't match|miss|isn't that one
again: try again|guess again|pick another|try another one|choose a different one|look again|keep looking|have another go|a different one|pick again|one more try
other: "[the other one]|[the other one]|[the other]|i meant [the other one]|it's [the other one]|[other one]|[the other {head}]|try [the other one]|[another one]"
meant: i meant|I mean|i was talking about|i said|it's|i'm after|i wanted|look for
oops: oops|sorry,|hmm|wait,|oh no,|ah,|argh|lol|actually,|hang on,|whoops,|uh,
hmm: hmm|sorry|um|wait|uh|err|hm|eh
puzzled: >-
  which one?|which one?|which?|which one do you mean?|which {head}?|what {head}?|what?|huh?|what do you mean?|i don't understand|i don't follow|?|???
  |not sure which you mean|i can't tell which one|no idea which one that is|can you be more specific?|more details please|say more|i'm lost|i'm confused
  |come again?|could you describe it differently?|can't find it|i need more info|that's too vague|any other clue?|which picture is that?|give me another hint
  |which one is that?|dunno which one|idk which|i don't get it|what are you talking about?|tell me more|anything else about it?|what else is in it?|pardon?
  |that doesn't help|can you narrow it down?|wdym|no clue which|who?|which of them?|you lost me|that's ambiguous|where?|still not sure|can you elaborate?|unclear
several: >-
  there are two of those|they all have {thing}|that fits more than one|several have {thing}|could be any of them|two of them match|all of them are {adjective}
  |i see three {head}s|there's more than one {head}|that describes all of them|they all look like that|it could be either|both have {thing}
unseen: >-
  nobody is {detail}|there is no {short}|i don't see {thing}|none of them has {thing}|no one is {detail}|i can't see any {head}|none of these are {adjective}
  |there's no {head} here|nothing like that here|i see no {short}|none of them match|i cant find {thing}|there isn't {thing} in any of them
