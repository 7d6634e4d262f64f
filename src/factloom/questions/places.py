"""The places that an adjective such as "French" may stand for. They count only where the data has them."""

_IRREGULAR = {
    "american": "United States, United States of America, USA, US",
    "us": "United States, United States of America, USA",
    "usa": "United States, United States of America, US",
    "british": "United Kingdom, Great Britain, Britain, UK",
    "uk": "United Kingdom",
    "czech": "Czechia, Czech Republic",
    "danish": "Denmark",
    "dutch": "Netherlands",
    "filipino": "Philippines",
    "finnish": "Finland",
    "french": "France",
    "german": "Germany",
    "greek": "Greece",
    "irish": "Ireland",
    "norwegian": "Norway",
    "peruvian": "Peru",
    "portuguese": "Portugal",
    "scottish": "Scotland",
    "spanish": "Spain",
    "swiss": "Switzerland",
    "thai": "Thailand",
    "welsh": "Wales",
}
_ENDINGS = {
    "ian": ("ia", "y", "", "a", "e", "ium"),
    "an": ("a", "o", "e"),
    "ese": ("", "a"),
    "ish": ("land", "and", "en", "ey"),
    "ic": ("",),
    "i": ("",),
}


def places_called(adjective: str) -> list[str]:
    if irregular := _IRREGULAR.get(adjective.lower().replace(".", "")):
        return irregular.split(", ")
    stems = ((adjective.removesuffix(ending), others) for ending, others in _ENDINGS.items())
    return [
        stem + other
        for stem, others in stems
        if stem != adjective and len(stem) > 2
        for other in others
        if len(stem + other) > 3
    ]
