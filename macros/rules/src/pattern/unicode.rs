//! The names that `\p{..}` takes in Go 1.25, which has Unicode 15.

/// A class that holds nothing.
pub(super) const NOTHING: &str = r"[^\x00-\x{10FFFF}]";

/// General categories, by their short and long names.
const CATEGORIES: &str = "\
    Any ASCII Assigned C Other Cc Control cntrl Cf Format Cn Unassigned Co PrivateUse Cs Surrogate L Letter LC \
    CasedLetter Ll LowercaseLetter Lm ModifierLetter Lo OtherLetter Lt TitlecaseLetter Lu UppercaseLetter M Mark \
    CombiningMark Mc SpacingMark Me EnclosingMark Mn NonspacingMark N Number Nd DecimalNumber digit Nl LetterNumber \
    No OtherNumber P Punctuation punct Pc ConnectorPunctuation Pd DashPunctuation Pe ClosePunctuation Pf \
    FinalPunctuation Pi InitialPunctuation Po OtherPunctuation Ps OpenPunctuation S Symbol Sc CurrencySymbol Sk \
    ModifierSymbol Sm MathSymbol So OtherSymbol Z Separator Zl LineSeparator Zp ParagraphSeparator Zs SpaceSeparator";

/// Go drops the underscores from a name before it looks for a script, so it finds none whose name has two words.
const SCRIPTS: &str = "\
    Adlam Ahom Arabic Armenian Avestan Balinese Bamum Batak Bengali Bhaiksuki Bopomofo Brahmi Braille Buginese Buhid \
    Carian Chakma Cham Cherokee Chorasmian Common Coptic Cuneiform Cypriot Cyrillic Deseret Devanagari Dogra \
    Duployan Elbasan Elymaic Ethiopic Georgian Glagolitic Gothic Grantha Greek Gujarati Gurmukhi Han Hangul Hanunoo \
    Hatran Hebrew Hiragana Inherited Javanese Kaithi Kannada Katakana Kawi Kharoshthi Khmer Khojki Khudawadi Lao \
    Latin Lepcha Limbu Lisu Lycian Lydian Mahajani Makasar Malayalam Mandaic Manichaean Marchen Medefaidrin Miao \
    Modi Mongolian Mro Multani Myanmar Nabataean Nandinagari Newa Nko Nushu Ogham Oriya Osage Osmanya Palmyrene \
    Phoenician Rejang Runic Samaritan Saurashtra Sharada Shavian Siddham Sinhala Sogdian Soyombo Sundanese Syriac \
    Tagalog Tagbanwa Takri Tamil Tangsa Tangut Telugu Thaana Thai Tibetan Tifinagh Tirhuta Toto Ugaritic Vai \
    Vithkuqi Wancho Yezidi Yi";

/// The categories that an older Go has.
const OLDER_CATEGORIES: &str = "\
    Any C Cc Cf Co Cs L Ll Lm Lo Lt Lu M Mc Me Mn N Nd Nl No P Pc Pd Pe Pf Pi Po Ps S Sc Sk Sm So Z Zl Zp Zs";

/// Whether a Go before 1.25 has it too. That takes no other spelling of a name.
pub(super) fn is_older(name: &str) -> bool {
    let mut names = OLDER_CATEGORIES.split(' ').chain(SCRIPTS.split(' '));
    names.any(|known| known == name)
}

/// The class with this name, for the inside of a class of Rust's `regex` crate.
pub(super) fn class(name: &str) -> Option<String> {
    let name = name.replace(['_', '-', ' '], "");
    let find = |names: &'static str| {
        names
            .split(' ')
            .find(|known| known.eq_ignore_ascii_case(&name))
    };
    match find(CATEGORIES) {
        Some("Cs" | "Surrogate") => Some(NOTHING.to_owned()),
        Some(category) => Some(format!(r"\p{{gc={category}}}")),
        None => find(SCRIPTS).map(|script| format!(r"\p{{sc={script}}}")),
    }
}
