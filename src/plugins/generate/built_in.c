#include "plugins/generate/built_in.h"

#define PROMPT(id, text) "{\"id\": \"" id "\", \"prompt\": \"" text "\"}\n"

/* Open questions have close choices, which show small faults. Long prompts show faults of position
 * and batching, and other scripts show those of the tokenizer. */
// clang-format off
const char ra_built_in_prompts[] =
    PROMPT("fact",
           "Which planet has the longest day, and how long is it?")
    PROMPT("arithmetic",
           "A train leaves at 9:40 and arrives at 13:05. How many minutes is the trip? Show your"
           " steps.")
    PROMPT("logic",
           "Ana is older than Ben, and Cy is younger than Ben. Who is the youngest? Explain why.")
    PROMPT("python",
           "Write a Python function that merges two sorted lists.")
    PROMPT("sql",
           "Write an SQL query for the three customers with the most orders.")
    PROMPT("json",
           "Return only JSON with the name, year and city in this sentence: Mira opened her "
           "bakery in Porto in 2019.")
    PROMPT("story",
           "Write the opening of a story about a night porter who finds a violin.")
    PROMPT("poem",
           "Write a poem of four lines about the first frost.")
    PROMPT("explain",
           "Explain to a child why ice floats on water.")
    PROMPT("list",
           "List five things to check before a long bicycle ride.")
    PROMPT("email",
           "Write a short, polite email that moves a meeting from Tuesday to Friday.")
    PROMPT("translate",
           "Translate into German: The library is closed on Mondays, but you can return books at"
           " any time.")
    PROMPT("spanish",
           "¿Qué diferencia hay entre el clima y el tiempo?")
    PROMPT("chinese",
           "请用两句话介绍一下长江。")
    PROMPT("summary",
           "Summarise in two sentences: The town council met on Thursday to discuss the old "
           "stone bridge, which has been closed to lorries since the spring floods. An engineer "
           "reported that two of its five arches have cracked, and that a repair would take "
           "fourteen months. Shopkeepers on the east bank said that their trade has fallen by a "
           "third, and asked for a temporary crossing. Farmers objected that it would stand on "
           "their best grazing land. The council voted seven to four for the repair, and put off"
           " the question of the crossing until it has heard from the river authority.")
    PROMPT("recall",
           "Remember this list: amber 41, birch 7, cedar 93, dune 28, elm 65, fern 12, gorse 80,"
           " heath 54, iris 39, juniper 76, kelp 3, larch 88. Which numbers belong to cedar and "
           "to juniper, and which word has the smallest number?");
// clang-format on
