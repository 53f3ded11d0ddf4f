//! The speaker's label or the time that may open a line.

/// The most tokens in a label, as in `Dr. Ann Lee (00:12):`.
const LABEL_TOKENS: usize = 4;

/// The most tokens in a label that has a particle or brackets, as in `Jan van der Berg (host):`.
const LONG_LABEL_TOKENS: usize = 6;

/// The most tokens in a name that is all in lower case.
const LOWER_CASE_TOKENS: usize = 3;

/// The lower-case words that stand inside names.
const PARTICLES: &[&str] = &[
    "al", "bin", "da", "das", "de", "del", "della", "den", "der", "di", "dos", "du", "el", "la",
    "le", "ten", "ter", "van", "von", "y", "zu",
];

/// What the first tokens of a line turn out to be.
#[derive(PartialEq)]
pub(super) enum LineOpening {
    /// `ANN:`, `Speaker 1:`, or `Ann Lee 0:12` on a line of its own.
    Label,
    /// A time of this many bytes, such as `00:01:12`.
    Time(usize),
    Speech,
    /// The next token will tell.
    Undecided,
}

/// What is known about a line and the text before it.
#[derive(Clone, Copy)]
pub(super) struct LineContext {
    pub line_ends: bool,
    /// Whether the text is of the kind `Recognised`.
    pub is_recognised: bool,
    pub times_are_speech: bool,
    pub has_label: bool,
    pub has_speech: bool,
    pub has_timed_line: bool,
}

impl LineOpening {
    /// Classifies the start of a line.
    pub(super) fn of(text: &str, context: LineContext) -> Self {
        let LineContext { line_ends, is_recognised, has_label, has_speech, .. } = context;
        let is_time = |token| !context.times_are_speech && is_time(token);
        let tokens: Vec<_> = text.split_whitespace().collect();
        let (Some(&first), Some(&last)) = (tokens.first(), tokens.last()) else {
            return Self::Speech;
        };
        if first.starts_with('[') {
            return Self::of_bracketed(&tokens, line_ends, is_time(last));
        } else if is_recognised && let Some(stamp) = panel_time(first) {
            if text.starts_with(&stamp) {
                return Self::Time(stamp.len());
            } else if stamp.starts_with(text) && !line_ends {
                return Self::Undecided;
            }
        }
        if tokens.len() == 1 && is_time(first) {
            // In the middle of a text with no other times, `12:30 sharp` is speech.
            let is_stamp =
                is_recognised && (!has_speech || context.has_timed_line || first.starts_with('0'));
            let is_sure = line_ends || is_stamp || first.matches(':').count() == 2;
            return if is_sure { Self::Time(text.len()) } else { Self::Undecided };
        }

        let is_generic = first.starts_with("speaker") || first.starts_with("spk");
        let is_particle = |token: &&str| is_recognised && PARTICLES.contains(token);
        // A directory writes the surname first, as in `Ruiz, Ana:`.
        let is_inverted = is_recognised && text.matches(',').count() == 1 && !is_time(last);
        // A meeting program names a caller after the device, as in `Bo's iPhone:`.
        let is_device = |token: &str| {
            is_recognised && has_label && token.chars().nth(1).is_some_and(char::is_uppercase)
        };
        let is_name = (first.starts_with(char::is_uppercase) || is_generic || is_device(first))
            && tokens[1..].iter().all(|token| {
                !token.starts_with(char::is_lowercase)
                    || (is_generic && token.len() <= 2)
                    || is_particle(token)
                    || is_device(token)
            })
            && !text.contains(['?', '!'])
            && (is_inverted || !text.contains(','));
        // A lower-case name is seldom a label in wrapped prose, so it counts only in a dialogue.
        let is_lone_name = tokens.len() == 1
            && (has_label || !has_speech)
            && first.starts_with(char::is_alphabetic);
        let is_lower_name = is_recognised
            && has_label
            && tokens.len() <= LOWER_CASE_TOKENS
            && !text.contains(char::is_uppercase)
            && text.trim_end_matches(':').chars().all(|c| c.is_alphabetic() || " -".contains(c));
        let limit = if tokens.iter().any(is_particle) { LONG_LABEL_TOKENS } else { LABEL_TOKENS };
        let may_go_on = (is_name && tokens.len() < limit)
            || (is_lower_name && tokens.len() < LOWER_CASE_TOKENS);
        if (last.ends_with(':') && (is_name || is_lone_name || is_lower_name))
            || (line_ends && is_name && is_time(last))
        {
            Self::Label
        } else if may_go_on && !line_ends {
            Self::Undecided
        } else {
            Self::Speech
        }
    }

    /// Tells `[Bo Lind] 13:32:23` on a line of its own, and `[Bo Lind]:`, from a sound cue.
    fn of_bracketed(tokens: &[&str], line_ends: bool, ends_in_time: bool) -> Self {
        let closer = tokens.iter().position(|token| token.contains(']'));
        let may_go_on = match closer.map(|index| &tokens[index..]) {
            Some([last]) if last.ends_with("]:") => return Self::Label,
            Some([_, _]) if ends_in_time && line_ends => return Self::Label,
            Some([last]) => last.ends_with(']'),
            Some([_, _]) => ends_in_time,
            Some(_) => false,
            None => tokens.len() < LONG_LABEL_TOKENS,
        };
        if may_go_on && !line_ends { Self::Undecided } else { Self::Speech }
    }
}

/// The name in a label, without its colon, its brackets and its time.
pub(super) fn speaker_name(label: &str) -> &str {
    let label = label.trim().trim_end_matches(':');
    let name = match label.rsplit_once(char::is_whitespace) {
        Some((name, last)) if is_time(last.trim_matches(['(', ')', '[', ']'])) => name,
        _ => label,
    };
    name.trim_matches(|c: char| c.is_whitespace() || "[]".contains(c))
}

fn is_time(token: &str) -> bool {
    let clock = token.split(['.', ',']).next().unwrap_or_default();
    let is_field = |field: &str| matches!(field.len(), 1 | 2) && field.parse::<u8>().is_ok();
    clock.contains(':') && clock.split(':').all(is_field) && token.ends_with(char::is_numeric)
}

/// Text that is copied from YouTube's transcript panel has each time twice, with no space around
/// the second: `1:071 minute, 7 secondsnew`. Returns both forms, if `token` may be their start.
fn panel_time(token: &str) -> Option<String> {
    let clock = token.get(..token.rfind(':')? + 3).filter(|clock| clock.len() < token.len())?;
    let mut parts = Vec::new();
    for (field, unit) in clock.rsplit(':').zip(["second", "minute", "hour"]) {
        match field.parse::<u8>().ok()? {
            0 => {}
            1 => parts.insert(0, format!("1 {unit}")),
            count => parts.insert(0, format!("{count} {unit}s")),
        }
    }
    let spelled = if parts.is_empty() { "0 seconds".into() } else { parts.join(", ") };
    Some(format!("{clock}{spelled}"))
}
