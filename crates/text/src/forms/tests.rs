use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use super::*;
use crate::{NumberGrammar, TextKind, split};

fn read(text: &str, finder: &FormFinder) -> (Vec<TextPiece>, Vec<SpokenWord>) {
    let pieces = split(text, finder.language(), TextKind::Prose).unwrap();
    let words = pieces.iter().map(|piece| finder.read(piece, Gap::after(piece))).collect();
    (pieces, words)
}

/// `text` with its written forms, in which `~` stands for a no-break space.
fn write(text: &str, finder: &FormFinder) -> String {
    let (pieces, words) = read(text, finder);
    let mut written = String::new();
    let mut copied = 0;
    for rewrite in finder.find(&words).into_iter().flat_map(|form| form.rewrites) {
        written += &text[copied..pieces[rewrite.words.start].word_range().start + rewrite.kept];
        written += &rewrite.text.replace('\u{a0}', "~");
        copied = pieces[rewrite.words.end - 1].word_range().end;
    }
    written + &text[copied..]
}

/// Each line is `spoken => written`, or a text that stays as it is. No second pass changes it.
#[track_caller]
fn check(code: &str, lines: &str) {
    let finder = FormFinder::new(&Language::new(code));
    let mut failures = Vec::new();
    for line in lines.lines().map(str::trim) {
        let (spoken, expected) = line.split_once(" => ").unwrap_or((line, line));
        let written = write(spoken, &finder);
        let again = write(&written.replace('~', "\u{a0}"), &finder).replace('\u{a0}', "~");
        if written != expected || again != expected {
            failures.push(format!("{spoken} => {written} => {again}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn words_that_only_look_like_a_form_keep_their_meaning() {
    check(
        "en",
        "i for one am glad
        it fell from fifty to thirty thousand
        we paid ten dollars twenty of us came
        i work at yahoo dot com => i work at yahoo.com",
    );
}

#[test]
fn no_form_is_half_written() {
    check(
        "en",
        "five dollars fifty sounds good
        five pounds fifty today
        it was five dollars and fifty
        five dollars oh five a share => $5.05 a share
        five dollars and twenty books => $5 and 20 books
        two thousand and two hundred people
        it is ten to five
        at five past eleven
        seat twelve b or vitamin b twelve
        our form ten q => our form 10-Q
        twelve m by ten x twenty => 12 m by 10 x 20
        in twenty nineteen ms jones left => in 2019 ms jones left",
    );
    check("de", "es ist zehn vor fünf");
    check("fr", "vers midi ou cinq heures moins dix");
    check("pt", "dois mil e duzentos => 2200");
}

#[test]
fn a_date_has_no_unit() {
    let finder = FormFinder::new(&Language::new("en"));
    for (text, is_unit) in [
        ("in 2019 ms", false),
        ("for two thousand and nine ms", false),
        ("since 2016 gb", false),
        ("on may 3 ms", false),
        ("at 10:30 ms", false),
        ("in 2000 ms", true),
        ("in 250 ms", true),
        ("with 2048 mb", true),
    ] {
        let (_, words) = read(text, &finder);
        assert_eq!(finder.role(&words, words.len() - 1).is_unit, is_unit, "{text}");
    }
}

#[test]
fn english_amounts() {
    check(
        "en",
        "two hundred and six goats and no one else => 206 goats and no one else
        about a hundred and forty came => about 140 came
        sixteen hundred seats => 1,600 seats
        three million four hundred thousand euros => €3,400,000
        one point six billion dollars => $1.6 billion
        one billion thirty six million => 1,036,000,000
        twelve dot fifty euros => €12.50
        two hundred fifty million => 250 million
        twelve dollars and five cents a week => $12.05 a week
        a hundred dollars but a hundred dollar bill => $100 but a hundred dollar bill
        he lost thirty pounds => he lost 30 pounds
        four pounds and sixty pence => £4.60
        up by point two five percent => up by 0.25%
        version three point oh => version 3.0
        five to ten percent => 5 to 10%
        twenty to thirty million dollars => 20 to 30 million dollars
        between one hundred and two hundred => between 100 and 200
        ring four one five oh two two nine => ring 4150229
        the first twenty people => the first 20 people
        her twenty first birthday => her 21st birthday
        a ten second delay of twenty seconds => a 10 second delay of 20 seconds",
    );
}

#[test]
fn english_words_in_doubt_stay() {
    check(
        "en",
        "hold it for a forty second count
        the thirty-second spot
        within one hundredth of an inch
        a tenth of it or three twentieths
        the thousandth of a second
        bring twenty twelve ounce cans
        we hired nineteen fifteen berth boats
        fifteen twenty minutes or twenty thirty guests
        only nineteen ninety nine a year
        three or four thousand
        from twenty to thirty thousand
        two, three hundred
        twenty, thirty or forty thousand
        twenty six inch pizzas
        six to maybe eight hundred million
        between six hundred and two thousand
        two hundred uh fifty
        a few hundred thousand
        twelve and a half percent
        at one point six people left
        at this point twenty five percent
        one million five hundred
        one point two billion three
        at eight forty or seven oh five
        one two three go
        twenty ones
        forty five dollar bills
        hundreds of tens of thousands",
    );
}

#[test]
fn english_dates_and_times() {
    check(
        "en",
        "in nineteen eighty four and twenty twenty one => in 1984 and 2021
        nineteen oh six or two thousand and four => 1906 or 2004
        by twenty thirty => by 2030
        two thousand people in two thousand => 2,000 people in 2000
        the nineteen eighties => the 1980s
        june thirtieth twenty eighteen => june 30, 2018
        on may first we met => on may 1 we met
        the twenty second of june => the 22nd of june
        you may first ask
        at eight oh five p m => at 8:05 p.m.
        seven a m or ten fifteen tomorrow => 7 a.m. or 10:15 tomorrow",
    );
}

#[test]
fn english_letters_and_addresses() {
    check(
        "en",
        "i'm a u s citizen => i'm a U.S. citizen
        the u k i think => the U.K. i think
        the b b c and the c i a => the BBC and the CIA
        ten m g daily => 10 mg daily
        it's a i mean a b b big x y z
        look at example dot org slash news => look at example.org/news
        w w w dot b b c dot co dot u k => www.bbc.co.uk
        write to ann at example dot com => write to ann@example.com
        ann dot lee at example dot com => ann.lee@example.com
        the early dot com bubble
        we use dot net",
    );
}

#[test]
fn german_dutch_and_danish() {
    check(
        "de",
        "drei komma fünf prozent von zwölftausendfünfhundert => 3,5~% von 12.500
        neunzehn euro neunzig => 19,90~€
        fünf millionen euro => 5 millionen euro
        am dritten mai neunzehnhundertachtzig => am 3. mai 1980
        um neun uhr dreißig => um 9:30~Uhr
        anna ät beispiel punkt de von der s p d => anna@beispiel.de von der SPD
        zwei bis dreihundert oder ein paar tausend
        zwei- oder dreihundert
        die anträge eins vier sechs und acht
        zwanzig oder dreißigtausend",
    );
    check(
        "nl",
        "twaalf procent van twintigduizend => 12% van 20.000
        negentien euro negentig => €~19,90
        op drie mei om negen uur dertig => op 3 mei om 9.30~uur
        twee of driehonderd en een paar duizend
        een tiende van een miljoen",
    );
    check("da", "to hundrede og enogtyve eller tolv procent => 221 eller 12~%");
}

#[test]
fn french() {
    check(
        "fr",
        "trente pour cent de quatre vingt dix mille => 30~% de 90~000
        cent pour cent => 100~%
        soixante et onze euros cinquante => 71,50~€
        le premier mai deux mille vingt et un => le 1er mai 2021
        à neuf heures trente => à 9~h~30
        le vingt et unième siècle => le 21e siècle
        sur exemple point fr => sur exemple.fr
        deux ou trois cents personnes
        un dixième ou quelques pour cent
        en deux mille un homme est venu
        cinq pour cent mille habitants
        vingt-cinq cents
        deux-trois mille
        le dixième de la somme
        il n y a pas de point de vue",
    );
}

#[test]
fn spanish_and_portuguese() {
    check(
        "es",
        "un treinta por ciento de mil quinientos millones => un 30~% de 1500 millones
        veintiún años y cuarenta mil libros => 21 años y 40~000 libros
        doce euros con cincuenta céntimos => 12,50~€
        el tres de mayo a las nueve y treinta => el 3 de mayo a las 9:30
        ana arroba ejemplo punto es => ana@ejemplo.es
        unos veinte segundos => unos 20 segundos
        entre cinco y diez mil
        miles y cientos de personas
        el siguiente punto es que mil gracias",
    );
    check(
        "pt",
        "dez por cento e vinte por cento => 10% e 20%
        entre dois mil e três mil => entre 2000 e 3000
        dezenove reais e noventa centavos => R$~19,90
        nove vírgula cinco mil milhões => 9,5 mil milhões
        às nove horas e trinta => às 9h30
        exemplo ponto com ponto br => exemplo.com.br
        um bom ponto com ele
        na primeira quarta de maio
        duzentos ou trezentos mil",
    );
}

#[test]
fn italian() {
    check(
        "it",
        "l'ottanta per cento di trentamila => l'80% di 30.000
        dieci euro e cinquanta centesimi => 10,50~€
        il tre maggio alle nove e trenta => il 3 maggio alle 9:30
        venti persone => 20 persone
        tra i venti e i trentamila
        grazie mille tu sei qui con forti venti
        un decimo",
    );
}

#[test]
fn every_number_that_a_language_says_keeps_its_value() {
    for rules in Language::all_rules() {
        let Some(NumberGrammar::Composed(numerals)) = rules.numbers.grammar else { continue };
        let finder = FormFinder::new(&Language::new(rules.tag));
        for number in (10..300).chain((300..1_000_000).step_by(4999)) {
            let spoken = format!("{} km", numerals.cardinal(number));
            let digits = write(&spoken, &finder).replace(['.', '~'], "");
            assert_eq!(digits, format!("{number} km"), "{spoken}");
        }
    }
}

#[test]
fn roles_tie_numbers_and_tell_units_and_letters() {
    let finder = FormFinder::new(&Language::new("en"));
    let (_, words) = read("a k g b file two point oh in twenty five ms or 3ml for ms lee", &finder);
    let symbol = |index: usize| match finder.role(&words, index) {
        WordRole { is_unit: true, .. } => 'u',
        WordRole { is_spelled_letter: true, .. } => 'l',
        WordRole { bond: Bond::Firm, .. } => '=',
        WordRole { bond: Bond::Likely, .. } => '-',
        WordRole { bond: Bond::None, .. } => '.',
    };
    assert_eq!((0..words.len()).map(symbol).collect::<String>(), ".lll.==..-=u.u...");
}

#[test]
fn the_forms_of_any_words_are_in_order_and_apart() {
    for (code, words) in [
        (
            "en",
            "a i m u s oh one two twenty nineteen hundred thousand million trillion second and \
                point dot com at may dollars cents percent of uh 5 eighties, to.",
        ),
        (
            "fr",
            "un quatre vingt dix cent mille milliards et virgule pour heures euros mai l'onze a,",
        ),
        ("pt", "um dois vinte cento mil milhões e vírgula por às horas reais de maio ponto com o."),
    ] {
        let finder = FormFinder::new(&Language::new(code));
        let words: Vec<_> = words.split_whitespace().collect();
        let random = &mut ChaCha8Rng::seed_from_u64(0);
        for _ in 0..1500 {
            let count = random.random_range(1..12);
            let text: Vec<_> = (0..count).map(|_| *words.choose(random).unwrap()).collect();
            let (_, spoken) = read(&text.join(" "), &finder);
            let mut next = 0;
            for form in finder.find(&spoken) {
                for rewrite in &form.rewrites {
                    assert!(next <= rewrite.words.start && !rewrite.words.is_empty(), "{text:?}");
                    assert!(!rewrite.text.contains(' '), "{text:?}");
                    next = rewrite.words.end;
                }
                assert!(next <= form.words.end && form.words.end <= spoken.len(), "{text:?}");
                next = form.words.end;
            }
        }
    }
}
