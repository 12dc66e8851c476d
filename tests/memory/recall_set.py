"""A small recall set. A model wrote the messages and the questions, and labelled them."""
# ruff: noqa: E501

# One chat on each line, on a day of its own. Ada and Leo take turns.
CHATS = """\
Did you get anywhere with the landlord? | He agreed to fix the boiler before winter | About time | I know, three months of cold showers
What did the vet say? | An ear infection. Drops twice a day for a week | Poor Biscuit | He hates the drops
I signed up for the Valencia marathon | How will you train? | Four runs a week and a long one on Sundays | Mind your knee
My sister is expecting a baby in June | Congratulations, you will be an aunt | I am already knitting | Of course you are
Which wine should I bring? | A dry Riesling, it goes with the curry | Noted | And some ice please
The mechanic quoted 640 euros for the clutch | That is steep | I will ask at another garage | Try the one by the station
I resigned this morning | Wow, what comes next? | A bakery of my own, if the bank agrees | I will be your first customer
Peanuts make my throat swell up | I will keep them out of the kitchen | Thanks | No trouble
Our flight TP1024 leaves at 6:40 | So early | The taxi is booked | I will set two alarms
I have started learning the cello | Is it hard? | My fingertips ache all day | It gets better
The wifi password is kestrel88 | Got it | Do not give it to the neighbours | Never
Mum is having her hip replaced on Tuesday | I can drive her to the hospital | That would help a lot | Consider it done
What are you reading these days? | Middlemarch, slowly | I never finished it | It is worth it
The tomatoes on the balcony died | Too much sun? | I forgot to water them | It happens
He dejado de fumar desde enero | ¿Y cómo lo llevas? | Mucho chicle y muchos paseos | Qué bien
Mi hijo suspendió matemáticas otra vez | Busca un profesor particular | Ya he llamado a uno | Ánimo
Nos robaron las bicicletas del garaje | ¿Lo has denunciado? | Sí, ayer en comisaría | Vaya faena
La hipoteca sube ochenta euros al mes | Todo está carísimo | Habrá que recortar gastos | Pues sí
¿Dónde pasaréis el verano? | En un pueblo de Asturias, con los abuelos | Qué envidia | Vente unos días
Me da pánico hablar en público | Ensaya conmigo | La presentación es el jueves | Hay tiempo"""

# The question, and the start of the message that answers it.
QUESTIONS = {
    "words": [
        ("When does TP1024 leave?", "Our flight"),
        ("kestrel88", "The wifi"),
        ("How much for the clutch?", "The mechanic"),
        ("Who mentioned Middlemarch?", "Middlemarch"),
        ("Is Biscuit all right?", "Poor Biscuit"),
    ],
    "replies": [
        ("What was the vet's diagnosis?", "An ear infection"),
        ("What book is Leo reading?", "Middlemarch"),
        ("How will Ada train?", "Four runs"),
        ("¿Dónde pasará Leo el verano?", "En un pueblo"),
    ],
    "paraphrases": [
        ("Does she have a nut allergy?", "Peanuts"),
        ("Which musical instrument does she play?", "I have started"),
        ("Who is pregnant?", "My sister"),
        ("When did she quit her job?", "I resigned"),
    ],
    "spanish": [
        ("¿Sigue con el tabaco?", "He dejado"),
        ("¿Qué tal le va al niño en el colegio?", "Mi hijo"),
        ("¿Cuánto aumenta el préstamo de la casa?", "La hipoteca"),
        ("¿Le asusta dar discursos?", "Me da pánico"),
    ],
    "across languages": [
        ("¿Cuándo operan a su madre?", "Mum is having"),
        ("¿Cuál es la contraseña de internet?", "The wifi"),
        ("¿Qué pasó con las plantas de tomate?", "The tomatoes"),
        ("Were the bikes stolen?", "Nos robaron"),
        ("Did she give up smoking?", "He dejado"),
    ],
}
UNRELATED = [
    "Explain quantum entanglement",
    "What is the capital of Mongolia?",
    "Escribe un soneto",
]


# The same facts in each language, and for each a question that shares no word with it.
IN_EACH_LANGUAGE = {
    "en": """Allergic to peanuts > what can't I eat?
The mechanic wants 640 euros for the clutch > how much is the car repair?
My sister is expecting a baby in June > who is pregnant?
I resigned from the bank this morning > did I quit my job?
The dog has an ear infection > is my pet ill?
Our flight leaves at 6:40 > when does the plane depart?
I have started learning the cello > which instrument do I play?
The rent goes up in March > will the flat cost more?""",
    "es": """Soy alérgica a los cacahuetes > ¿qué no puedo comer?
El mecánico pide 640 euros por el embrague > ¿cuánto cuesta reparar mi coche?
Mi hermana espera un bebé en junio > ¿quién está embarazada?
Esta mañana dimití del banco > ¿dejé mi trabajo?
El perro tiene una infección de oído > ¿está enferma mi mascota?
Nuestro vuelo sale a las 6:40 > ¿cuándo despega el avión?
He empezado a estudiar violonchelo > ¿qué instrumento toco?
El alquiler sube en marzo > ¿costará más mi piso?""",
    "de": """Ich bin gegen Erdnüsse allergisch > was darf ich nicht essen?
Der Mechaniker will 640 Euro für die Kupplung > was kostet die Autoreparatur?
Meine Schwester erwartet im Juni ein Baby > wer ist schwanger?
Heute früh habe ich bei der Bank gekündigt > habe ich meinen Job aufgegeben?
Der Hund hat eine Ohrenentzündung > ist mein Haustier krank?
Unser Flug geht um 6:40 > wann startet die Maschine?
Ich lerne jetzt Cello > welches Instrument spiele ich?
Die Miete steigt im März > wird die Wohnung teurer?""",
    "fr": """Je suis allergique aux cacahuètes > qu'est-ce que je ne peux pas manger ?
Le garagiste demande 640 euros pour l'embrayage > combien coûte la réparation de ma voiture ?
Ma sœur attend un bébé pour juin > qui est enceinte ?
J'ai démissionné de la banque ce matin > ai-je quitté mon travail ?
Le chien a une otite > mon animal est-il malade ?
Notre vol part à 6 h 40 > quand décolle l'avion ?
J'ai commencé le violoncelle > de quel instrument je joue ?
Le loyer augmente en mars > l'appartement sera-t-il plus cher ?""",
    "pt": """Tenho alergia a amendoim > o que não posso comer?
O mecânico quer 640 reais pela embreagem > quanto custa consertar meu carro?
Minha irmã espera um bebê para junho > quem está grávida?
Pedi demissão do banco hoje cedo > larguei meu emprego?
O cachorro está com infecção no ouvido > meu bicho ficou doente?
Nosso voo sai às 6:40 > quando o avião decola?
Comecei a aprender violoncelo > que instrumento eu toco?
O aluguel sobe em março > o apartamento vai ficar mais caro?""",
    "ru": """У меня аллергия на арахис > что мне нельзя есть?
Механик просит 640 евро за сцепление > сколько стоит ремонт машины?
Моя сестра ждёт ребёнка в июне > кто беременна?
Сегодня утром я уволилась из банка > я бросила работу?
У собаки воспалилось ухо > мой питомец болеет?
Наш рейс в 6:40 > когда вылетает самолёт?
Я начала учиться на виолончели > какой инструмент я освоила?
В марте повышают аренду > квартира подорожает?""",
}
