"""The little words of each language: they say which language a text is in, and nothing of its topic."""

from functools import cache

QUESTION_WORDS = {
    "en": "what when where which who whom whose why how",
    "es": "qué cuándo dónde adónde cuál cuáles quién quiénes cómo cuánto cuánta cuántos cuántas",
    "de": """
        was wann wo wer wen wem wessen wie warum weshalb wieso welche welcher welches welchen welchem
        wieviel wofür womit worüber woran worum wohin woher wovon wodurch
    """,
    "fr": "que qu quoi quand où qui quel quelle quels quelles lequel laquelle comment pourquoi combien",
    "pt": "que quê quando onde qual quais quem como porque porquê quanto quanta quantos quantas",
    "it": "che cosa quando dove quale quali qual chi come perché quanto quanta quanti quante",
    "nl": "wat wanneer waar wie welk welke hoe waarom hoeveel waarover waarmee waarvoor",
    "zh": """
        什么时候 什麼時候 什么 什麼 何时 何時 哪一天 哪一年 哪天 哪年 哪个 哪個 哪些 哪里 哪裡 哪儿
        哪位 哪 谁 誰 多少 为什么 為什麼 怎么样 怎麼樣 怎么 怎麼 怎样 如何 是否 吗 嗎 呢
    """,
    "ja": """
        いつ どこ だれ 誰 なに 何 なぜ どうして どう どの どれ どちら どんな いくら いくつ ですか
        ますか ましたか でしたか
    """,
}
"""The words that make a sentence a question."""

_OTHER_WORDS = {
    "en": """
        a about after all also am an and any are as at be because been before between both but by can
        could did do does during each for from had has have he her him his i if in into is it its many
        me more most much my no not of on only or other our out over she should since so some than
        that the their them then there these they this those through to under until up us was we were
        while will with would you your
    """,
    "es": """
        a al algo algún alguna ante antes aquí cada como con contra cual cuando de del desde después
        donde durante e el él ella ellas ellos en entre era eran eres es esa ese eso esta está estaba
        estaban estamos están estar estas estás este esto estos estoy estuvo fue fueron ha había
        habían han has hasta hay he hemos hubo la las le les lo los más me mi mis muy nada ni no nos
        nosotros nuestra nuestro o otra otro para pero por porque puede que quien se según ser será si
        sí sido sin sobre somos son soy su sus también te tenemos tengo tenía tiene tienen tienes todo
        todos tras tu tus tuvo un una unas uno unos va vamos voy y ya yo
    """,
    "de": """
        ab aber alle als also am an auch auf aus bei beim bin bis da damit dann das dass daß dem den
        der des dich die diese diesem diesen dieser dieses dir doch du durch ein eine einem einen
        einer eines er es etwas für gab gegen gibt habe haben hast hat hatte hatten ich ihm ihn ihr
        ihre ihren ihrer im in ins ist kann kein keine können man mehr mein meine meinem meinen mich
        mir mit muss nach nicht noch nur ob oder ohne schon sei sein seine seinem seinen seiner seit
        sich sie sind so soll über um und uns unser unsere unter vom von vor während war waren weil
        wenn werde werden will wir wird worden wurde wurden zu zum zur zwischen
    """,
    "fr": """
        a à ai après as au aussi aux avaient avait avant avec avez avoir avons c ce cela ces cet cette
        chez comme d dans de depuis des dont du elle elles en entre es est et étaient était été êtes
        être eu fait fut il ils j je jusqu l la le les leur leurs lors lui m ma mais me mes moi mon n
        ne nos notre nous on ont ou par pas pendant peut plus pour s sa sans se sera ses si son sont
        sous suis sur t ta te tes ton tous tout très tu un une vers vos votre vous y
    """,
    "pt": """
        a à ao aos antes após as às até com da das de dela dele depois desde do dos durante e é ela
        elas ele eles em entre era eram essa esse esta está estamos estão estava este estou eu foi for
        foram há havia houve isso isto já lhe mais mas me meu meus minha muito na não nas nem nesta
        neste no nos nós nossa nosso num numa o os ou para pela pelas pelo pelos pode por são se sem
        ser será seu seus sido sobre sua suas também te tem têm temos tenho ter teve tinha um uma vai
        vamos você vou
    """,
    "it": """
        a abbiamo ad agli ai al all alla alle allo anche aveva c ci coi col con cui d da dagli dai dal
        dall dalla dalle degli dei del dell della delle dello di dopo durante e è ed era erano essere
        fa fino fra fu furono gli ha hai hanno ho i il in io l la le lei lo loro lui ma mi mia mio
        molto ne negli nei nel nell nella nelle nello noi non nostra nostro o per più può quella
        quello quest questa questi questo sarà sarò se sei senza si sia siamo sono stata state stati
        stato su sua sue sui sul sull sulla suo suoi ti tra tu tutti un una uno
    """,
    "nl": """
        aan al als ben bij daar dan dat de deze die dit door een en er ga gaan gaat geen had hadden
        haar heb hebben heeft hem het hij hun ik in is je jij jullie kan kunnen maar me meer met mij
        mijn moet na naar niet nog of om onder ons onze ook op over sinds te tegen tijdens toen tot
        tussen u uit van vanaf veel voor waren was we wel werd werden wij wil worden wordt zal ze zich
        zij zijn zo zou zullen
    """,
    "zh": """
        的 了 是 在 和 与 與 及 或 把 被 对 對 于 於 从 從 我们 我們 我 你们 你們 你 他们 他們 他 她
        它 这个 這個 那个 那個 这 這 那 请问 請問 关于 關於
    """,
    "ja": """
        の は が を に へ と で も や か から まで より について における です でした ます ました した
        して する された される いる いた ある あった これ それ この その 私 ください
    """,
}

SIGNS = {
    "en": """
        january february march may june july october december monday tuesday wednesday thursday friday
        saturday sunday yesterday today tomorrow tonight day days week weeks month months quarter year
        years ago last next latest first now current spring summer autumn winter century total ended
        born
    """,
    "es": """
        enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre lunes
        martes miércoles jueves viernes sábado domingo ayer anteayer anoche hoy mañana día días semana
        semanas mes meses trimestre año años siglo hace pasado pasada próximo próxima último última
        ahora actual total verano fecha invierno otoño primavera
    """,
    "de": """
        januar jänner februar märz maerz mai juni juli oktober dezember montag dienstag mittwoch
        donnerstag freitag samstag sonntag gestern vorgestern heute morgen übermorgen tagen woche
        wochen wochenende monat monate monaten quartal halbjahr jahr jahre jahres jahren vorjahr
        jahrhundert
        jahrhunderts hälfte letzte letzten letzter letztes nächste nächsten nächster nächstes neueste neuesten
        neuester aktuelle aktueller aktuellen jetzt sommer winter herbst frühjahr frühling anfang ende
    """,
    "fr": """
        janvier février mars avril mai juin juillet août septembre octobre novembre décembre lundi
        mardi mercredi jeudi vendredi samedi dimanche hier aujourd demain jour jours semaine semaines
        mois trimestre ans année années siècle dernier dernière prochain prochaine maintenant actuel
        actuelle hiver printemps automne
    """,
    "pt": """
        janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro feira
        sábado domingo ontem anteontem hoje amanhã dia dias semana semanas mês meses trimestre ano
        anos século passado passada próximo próxima último última agora atual verão inverno outono
        primavera
    """,
    "it": """
        gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
        lunedì martedì mercoledì giovedì venerdì sabato domenica ieri oggi domani dopodomani giorno
        giorni settimana settimane mese mesi trimestre anno anni secolo scorso scorsa prossimo
        prossima ultimo ultima adesso attuale inverno autunno primavera
    """,
    "nl": """
        januari februari maart mei juni juli augustus oktober maandag dinsdag woensdag donderdag
        vrijdag zaterdag zondag gisteren eergisteren vandaag morgen overmorgen dag dagen weken maand
        maanden kwartaal jaar jaren eeuw geleden vorig vorige volgend volgende afgelopen laatste
        nieuwste huidige eerste winter zomer herfst
    """,
    "af": "die en van het nie is vir wat hy sy ek ons hulle was gister vandag verlede wanneer",
    "ca": """
        el la els les de del amb per què que és va van vam i un una en als aquest aquesta ahir avui
        demà quan quin quina més dels anys setmana
    """,
    "cs": "a se na je že byl byla bylo jsme jsou kdo kdy co jak jaký který roce roku včera dnes pro",
    "da": """
        og i at det er en til på af ikke der som med har hvad hvem hvornår hvor blev var går uge
        sidste
    """,
    "et": "ja on ei oli kes mis millal kui see ning aastal eile täna",
    "fi": "ja on ei oli että mitä mikä kuka milloin vuonna eilen tänään viime sitten joka",
    "gl": "o a os as de do da que en un unha non polo pola coa cando foi ao é máis onte hoxe",
    "hr": "i je u se na da su za što tko kada koji bio bila bilo godine jučer danas",
    "hu": "a az és hogy nem egy volt mi mit mikor ki hol tegnap múlt",
    "id": """
        yang dan di ke dari untuk pada dengan ini itu tidak adalah apa siapa kapan berapa tahun bulan
        minggu kemarin lalu
    """,
    "no": "og i at det er en til på av ikke som med har hva hvem når hvor ble var går uke forrige",
    "pl": """
        i w z na się nie jest że do był była było co kto kiedy jak jaki który roku wczoraj dzisiaj
        temu
    """,
    "ro": "și şi în de la cu este fost că care ce cine când pe pentru din nu un anul ieri",
    "sv": "och i att det är en till på av inte som med har vad vem när var blev för igår förra veckan",
    "sw": "na ya wa kwa ni katika nini nani lini mwaka jana",
    "fil": "ang ng sa mga ay na ano sino kailan noong kahapon",
    "tr": "ve bir bu için ile ne kim nedir hangi zaman oldu yılında dün bugün geçen önce",
    "vi": "và của là có không được trong gì nào năm ngày tháng hôm",
}
"""Further words that give a language away: its time words, which may be all that a keyword query has, and
for a language with basic support a few of its commonest."""

SHORT_MONTHS = {
    "es": "ene abr ago dic",
    "de": "mär mrz okt dez",
    "fr": "janv févr avr juil déc",
    "pt": "fev abr ago set out dez",
    "it": "gen mag giu lug ago set ott dic",
    "nl": "mrt okt",
}
"""Short names of months that English lacks. They count only inside a date: "23/set/2020"."""

ALSO_ENGLISH = """
    actual ad ai al ali ante ben bin care chi co col come comment con contra dan dell den die din dir dont
    door dos ed ella era est et ha han hat hay hem id ins jana kim man mars mayo med met mia mon non os
    par para pas pendant per plus pour pro sans see seine sin son soy state sue till todo ton tot tout um
    var volt war ya yang yo
"""
"""Words of those lists that are common in English text too."""

RARE_IN_ENGLISH = """
    ab ang anno ans apa au aux av avant ave ay az c ce che ci com cu d da dag dat des dia dit du e ei ek
    em er es eu fa fra fu ga gab har ho hol hun ini io j ja jak jour ke ki l lei lo m ma mas mes mi mir
    mis mit muss n na nada nas ne ng ni no nos nu num numa o ob oli om op ou pe s sa se sem ses si sino so
    som sous su sur t ta te temu ter ti tu u uno ve vi w wa y z za ze
"""
"""Those that it holds now and then, as abbreviations, names or variables."""

NAME_PARTS = """
    das de degli del della der des di do du el en het il la las le les los na un una une und van vom
    von zum zur
"""
"""Words that join the parts of names, and so count for little: "Tour de France", "van der Waals"."""


@cache
def question_words(language: str) -> frozenset[str]:
    """The words that ask, in lower case; none for a language without full support."""
    return frozenset(QUESTION_WORDS.get(language, "").split())


@cache
def stop_words(language: str) -> frozenset[str]:
    """The words that carry no topic, question words included; none for a language without full support.

    Chinese and Japanese have no spaces: cut theirs out of the text, longest first.
    """
    return frozenset(_OTHER_WORDS.get(language, "").split()) | question_words(language)
