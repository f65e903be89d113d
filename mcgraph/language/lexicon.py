"""The closed classes of English that the word rules rest on."""


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


FUNCTION_WORDS = _listed("""
    a about above according across actually additionally after against all along already also although am
    among an and another any anyone anything are around as at be because been before behind being below beside
    besides between beyond both but by can cannot could currently despite did do does doing done down during
    each either else etc even ever every few finally for from furthermore had has have having he hence her here
    hers herself him himself his how however i if in indeed instead into is it its itself just likely many me
    meanwhile might mine more moreover most much must my namely neither no none nor not nothing now of off on
    once only onto or other others otherwise our out over overall per perhaps rather regarding respectively s
    same several shall she should since so some someone something specifically still such than that the their
    theirs them themselves then there therefore these they this those though through throughout thus to too
    toward towards under unfortunately unlike until up upon us very via was we were what whatever when where
    whereas whether which while who whom whose why will with within without would yes yet you your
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
