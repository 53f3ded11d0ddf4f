//! Sets apart the words that only marks separate, as in `came,—and` and `ocurrido?—preguntó`.

use virgule_text::{Language, closing_form, is_dash, is_mark, unescape};

use super::offsets::Rewritten;

/// Returns `text` with spaces around each dash that touches a word, and after any other mark that
/// has none. Addresses, numbers, abbreviations and compounds stay whole.
pub(super) fn spaced(text: &str, language: &Language) -> Rewritten {
    let mut spaced = Rewritten::default();
    for part in text.split_inclusive(char::is_whitespace) {
        spaced.start_part(text, part);
        let token = part.trim_end();
        if token.chars().all(char::is_alphanumeric) || is_link(token) {
            spaced.text += token;
        } else {
            space_token(&decoded(token), language, &mut spaced.text);
        }
        spaced.text += &part[token.len()..];
    }
    spaced
}

fn is_link(token: &str) -> bool {
    token.contains("://") || token.contains('@') || token.starts_with("www.")
}

/// Replaces character references, and the controls that Windows' punctuation becomes when its text
/// is read as Latin-1.
fn decoded(token: &str) -> String {
    let meant = |c| match c {
        '\u{92}' => '’',
        '\u{9c}' => 'œ',
        _ => c,
    };
    let mut characters: Vec<_> = unescape(token).chars().map(meant).collect();
    // Text that was mended by hand often has both the control and its apostrophe.
    characters
        .dedup_by(|a, b| token.contains('\u{92}') && [*a, *b].iter().all(|c| "'’".contains(*c)));
    characters.into_iter().collect()
}

fn space_token(token: &str, language: &Language, spaced: &mut String) {
    let mut rest = token;
    let mut word = "";
    while !rest.is_empty() {
        let symbols;
        (symbols, rest) = rest.split_at(rest.find(char::is_alphanumeric).unwrap_or(rest.len()));
        let next;
        (next, rest) =
            rest.split_at(rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()));
        if divides(word, symbols, next, language) {
            // Dashes stand alone, and what follows the last mark belongs to the next word.
            let dash = symbols.find(is_dash).filter(|_| !word.is_empty());
            let opening = symbols.trim_end_matches(|c| !is_mark(c)).len();
            let cuts = [dash, (!next.is_empty()).then_some(opening)];
            for (at, symbol) in symbols.char_indices() {
                spaced.extend(cuts.contains(&Some(at)).then_some(' '));
                spaced.push(symbol);
            }
            spaced.extend(cuts.contains(&Some(symbols.len())).then_some(' '));
        } else {
            *spaced += symbols;
        }
        *spaced += next;
        word = next;
    }
}

/// Whether `symbols` divide the letters and digits `before` them from those `after` them. Either is
/// empty at the edge of a token.
fn divides(before: &str, symbols: &str, after: &str, language: &Language) -> bool {
    let has_long_dash = symbols.contains(['—', '―']) || symbols.contains("--");
    let ends_clause = |c| "?!;:,".contains(c);
    if before.is_empty() || after.is_empty() {
        let is_edge_hyphen = match (before, after) {
            ("", "") => false,
            ("", _) => symbols.contains('-') && !after.starts_with(char::is_numeric),
            _ => symbols.starts_with('-'),
        };
        let opens_speech =
            before.is_empty() && after.starts_with(char::is_uppercase) && after.len() > 1;
        return is_edge_hyphen
            && (language.closes_up_dashes || (opens_speech && !language.suspends_compounds));
    }
    if before.ends_with(char::is_numeric) && after.starts_with(char::is_numeric) {
        return false;
    }
    let is_between_letters =
        before.ends_with(char::is_alphabetic) && after.starts_with(char::is_alphabetic);
    // `Isabel.Y` has lost a space, unlike `k.u.k`, `Ph.D` and `ASP.NET`.
    let ends_sentence = symbols.contains('.')
        && before.chars().count() > 2
        && before.ends_with(char::is_lowercase)
        && after.starts_with(char::is_uppercase)
        && (symbols != "." || !after.chars().skip(1).any(char::is_uppercase));
    // A lone colon is also how German writes `Bürger:innen`, and a program `std::io`.
    let is_inner_colon = symbols.chars().all(|c| c == ':')
        && (symbols.len() > 1
            || language.endings_after_a_colon.contains(after)
            || !is_between_letters);
    has_long_dash
        || symbols.contains("...")
        || symbols.contains('…')
        || symbols.contains(|c| closing_form(c).is_some())
        || (symbols.contains('–') && symbols != "–")
        || (symbols.contains(ends_clause)
            && !is_inner_colon
            && (is_between_letters || symbols.len() > 1))
        || ends_sentence
}
