"""The closed classes of English that the word rules rest on."""


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = _listed("""
    a about above according across actually additionally after against all along already also although am
    among an and another any anyone anything are around as at be because been before behind being below
    beside besides between beyond both but by can cannot could currently despite did do does doing done down
    during each either else etc even ever every few finally for from furthermore had has have having he
    hence her here hers herself him himself his how however i if in indeed instead into is it its itself
    just likely many me meanwhile might mine more moreover most much must my namely neither no none nor not
    nothing now of off on once only onto or other others otherwise our out over overall per perhaps rather
    regarding respectively s same several shall she should since so some someone something specifically
    still such than that the their theirs them themselves then there therefore these they this those though
    through throughout thus to too toward towards under unfortunately unlike until up upon us very via was
    we were what whatever when where whereas whether which while who whom whose why will with within without
    would yes yet you your
""")

NAME_PARTICLES = _listed("of the de del della di da du des la le van von der den al el bin ibn y upon &")

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905

_CARDINALS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty"""
_ORDINALS = """zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
_TENS = "thirty forty fifty sixty seventy eighty ninety"

DIGITS_OF = {
    word: str(value) for listed in (_CARDINALS, _ORDINALS) for value, word in enumerate(listed.split())
} | {word: str(10 * tens) for tens, word in enumerate(_TENS.split(), 3)}

# Words that frame a question or a search and say little about its subject.
FRAMING_WORDS = """
    answer appear associated based called caption characteristic considering depicted describe detail
    determine displayed distinct entity featured find given identify image information key kind known look
    main mentioned name notable observed particular particularly photo picture primary primarily prominent
    prominently provided question refer related search seen shown significant specific text type used visible
    visual wikipedia concerning especially including
"""

# Each group stands for one relation, however a question words it.
RELATION_WORDS = (
    "born birth birthplace birthday birthdate",
    "died death dead deathplace",
    "spouse wife husband married marry marriage",
    "father mother parent dad",
    "child children son daughter",
    "sibling brother sister",
    "author wrote written write writer",
    "performer singer sang sung artist",
    "founded founder established formed created creator inception started began",
    "released publication published premiered",
    "owner owned owns",
    "located location situated",
    "country nationality citizenship nation",
    "educated education studied graduated alma",
    "employer employed works worked",
    "buried burial",
    "built build constructed construction",
    "film movie",
    "followed succeeded successor replaced",
    "headquarters headquartered",
    "leader led leads head",
    "won win winner award prize",
    "population inhabitants residents",
    "date year time",
)

# Each line is one country: its name, then the other ways in which an answer gives it.
COUNTRY_NAMES = """
    United States, United States of America, America, American, USA, US, U.S.
    United Kingdom, Great Britain, Britain, British, UK, U.K.
    Soviet Union, Soviet, USSR
    Netherlands, Dutch, Holland
    France, French
    Germany, German
    Spain, Spanish
    Italy, Italian
    England, English
    Scotland, Scottish
    Wales, Welsh
    Ireland, Irish
    Poland, Polish
    Sweden, Swedish
    Denmark, Danish
    Norway, Norwegian
    Finland, Finnish
    Switzerland, Swiss
    Belgium, Belgian
    Portugal, Portuguese
    Greece, Greek
    Turkey, Turkish
    Hungary, Hungarian
    Czech Republic, Czechia, Czech
    Canada, Canadian
    Mexico, Mexican
    Brazil, Brazilian
    Argentina, Argentine, Argentinian
    Egypt, Egyptian
    Iran, Iranian
    Israel, Israeli
    China, Chinese
    Japan, Japanese
"""
