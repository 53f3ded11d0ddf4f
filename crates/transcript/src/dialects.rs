//! Where each recogniser's JSON keeps its words, times and speakers.
//!
//! A path is keys and indices joined by dots. `*` stands for every item of a list, `#` for every
//! item of a list of channels, and `-1` for the last item. Keys match whatever their capitals and
//! underscores, since the makers' client libraries spell them in different ways.

use Place::{Segments, Words};

/// One recogniser's JSON.
pub(super) struct Dialect {
    /// A record is of this dialect if it has all the paths in one of these lists, apart from those
    /// after a `!`, which must be missing, `null`, zero or empty.
    pub signs: &'static [&'static [&'static str]],
    /// The first place that the record has is read as its speech. The others are copies.
    pub places: &'static [Place],
    /// The path from a segment or a word to its best alternative, if it has alternatives.
    pub best: &'static str,
    /// The keys of a segment's text. The first that it has is read, and the others are copies.
    pub text: &'static [&'static str],
    /// The keys of a segment's lists of words.
    pub word_lists: &'static [&'static str],
    /// The keys of a word's spelling.
    pub spelling: &'static [&'static str],
    pub times: &'static [Times],
    /// The key of a word's start in milliseconds after that of its segment, where it has no times.
    pub word_offset: Option<&'static str>,
    pub speaker: &'static [&'static str],
    /// The key of the flag on a segment after which another speaker takes over.
    pub ends_turn: Option<&'static str>,
    /// The key of the channel, if each channel has a text of its own.
    pub channel: Option<&'static str>,
    pub language: &'static [&'static str],
    /// Whether a segment may lack its text.
    pub has_empty_segments: bool,
    /// Whether each record carries on the recording of the one before.
    pub is_streamed: bool,
    /// The key of the flag that is false on a guess which a later record supersedes.
    pub is_final: Option<&'static str>,
    /// The key of the recording's name, where the records may be of several.
    pub recording: &'static str,
}

/// The path to some objects that hold speech.
#[derive(Clone, Copy)]
pub(super) enum Place {
    Segments(&'static str),
    Words(&'static str),
}

/// The paths to the start and the end of a segment or a word.
pub(super) struct Times {
    pub start: &'static str,
    pub end: &'static str,
    /// Whether `end` holds a duration.
    pub is_duration: bool,
    pub units_per_second: f64,
    /// Whether a start of zero is left out, as protocol buffers do.
    pub omits_zero: bool,
}

const fn until(start: &'static str, end: &'static str, units_per_second: f64) -> Times {
    Times { start, end, is_duration: false, units_per_second, omits_zero: false }
}

const fn lasting(start: &'static str, end: &'static str, units_per_second: f64) -> Times {
    Times { is_duration: true, ..until(start, end, units_per_second) }
}

/// The dialects, in the order in which they are tried. Any other record is read as [`WHISPER`].
pub(super) const DIALECTS: [&Dialect; 9] = [
    &DEEPGRAM,
    &DEEPGRAM_LIVE,
    &AMAZON,
    &GOOGLE_DIARIZED,
    &GOOGLE,
    &AZURE,
    &ASSEMBLY_AI,
    &YOUTUBE,
    &NEMO,
];

/// Whisper (OpenAI's, WhisperX, whisper.cpp and transformers), Vosk, youtube-transcript-api, and
/// any record with a `text`.
pub(super) const WHISPER: Dialect = Dialect {
    signs: &[],
    places: &[
        Segments("segments.*"),
        Segments("chunks.*"),
        Segments("transcription.*"),
        Segments("monologues.*"),
        Segments(""),
    ],
    best: "alternatives.0",
    text: &["text"],
    word_lists: &["words", "word_segments", "result", "terms", "tokens"],
    spelling: &["word", "text"],
    times: &[
        until("start", "end", 1.),
        lasting("start", "duration", 1.),
        until("timestamp.0", "timestamp.1", 1.),
        until("offsets.from", "offsets.to", 1e3),
    ],
    word_offset: None,
    speaker: &["speaker"],
    ends_turn: Some("speaker_turn_next"),
    channel: None,
    language: &["language", "result.language"],
    has_empty_segments: false,
    is_streamed: false,
    is_final: None,
    recording: "audio_filepath",
};

const DEEPGRAM: Dialect = Dialect {
    signs: &[&["results.channels"]],
    places: &[
        Words("results.channels.#.alternatives.0.words.*"),
        Segments("results.channels.#.alternatives.0"),
        Segments("results.channels.#.alternatives.0.paragraphs"),
        Segments("results.channels.#.alternatives.0.paragraphs.paragraphs.*.sentences.*"),
        Segments("results.utterances.*"),
    ],
    text: &["transcript", "text"],
    spelling: &["punctuated_word", "word"],
    channel: Some("channel"),
    language: &["results.channels.0.detected_language"],
    ..WHISPER
};

/// The messages of Deepgram's streaming API. Those about the session hold no speech.
const DEEPGRAM_LIVE: Dialect = Dialect {
    signs: &[
        &["channel.alternatives"],
        &["type", "channel", "last_word_end", "!text", "!segments"],
        &["type", "channel", "timestamp", "!text", "!segments"],
        &["type", "request_id", "channels", "!text", "!segments"],
    ],
    places: &[Words("channel.alternatives.0.words.*"), Segments("channel.alternatives.0")],
    channel: None,
    language: &[],
    is_streamed: true,
    is_final: Some("is_final"),
    ..DEEPGRAM
};

const AMAZON: Dialect = Dialect {
    signs: &[&["results.transcripts"]],
    places: &[
        Words("results.items.*"),
        Segments("results.audio_segments.*"),
        Segments("results.transcripts.*"),
    ],
    text: &["transcript"],
    spelling: &["content"],
    times: &[until("start_time", "end_time", 1.)],
    speaker: &["speaker_label", "channel_label"],
    language: &["results.language_code"],
    ..WHISPER
};

const GOOGLE: Dialect = Dialect {
    signs: &[&["results.0.alternatives"], &["results.-1.alternatives"]],
    places: &[Words("results.*.alternatives.0.words.*"), Segments("results.*.alternatives.0")],
    text: &["transcript"],
    times: &[
        Times { omits_zero: true, ..until("startTime", "endTime", 1.) },
        Times { omits_zero: true, ..until("startOffset", "endOffset", 1.) },
    ],
    speaker: &["speakerLabel", "speakerTag"],
    channel: Some("channelTag"),
    language: &["results.0.languageCode"],
    has_empty_segments: true,
    ..WHISPER
};

/// With diarization, Google's last result lists all the words again, now with their speakers.
const GOOGLE_DIARIZED: Dialect = Dialect {
    signs: &[
        &[LAST_SPEAKER_TAG, "!results.0.alternatives.0.words.0.speakerTag"],
        &[LAST_SPEAKER_TAG, "!results.-1.alternatives.0.transcript"],
    ],
    places: &[Words("results.-1.alternatives.0.words.*"), Segments("results.*.alternatives.0")],
    channel: None,
    ..GOOGLE
};

const LAST_SPEAKER_TAG: &str = "results.-1.alternatives.0.words.0.speakerTag";

/// Azure's batch transcription and its fast transcription.
const AZURE: Dialect = Dialect {
    signs: &[&["recognizedPhrases"], &["combinedPhrases"]],
    places: &[
        Segments("recognizedPhrases.*"),
        Segments("phrases.*"),
        Segments("combinedRecognizedPhrases.*"),
        Segments("combinedPhrases.*"),
    ],
    best: "nBest.0",
    text: &["display", "text", "maskedITN", "itn", "lexical"],
    word_lists: &["displayWords", "words"],
    spelling: &["displayText", "word", "text"],
    times: &[
        lasting("offsetInTicks", "durationInTicks", 1e7),
        lasting("offsetMilliseconds", "durationMilliseconds", 1e3),
    ],
    channel: Some("channel"),
    language: &["recognizedPhrases.0.locale", "phrases.0.locale"],
    has_empty_segments: true,
    ..WHISPER
};

/// Other services have `words` and `utterances` too, but in seconds, and spell a word under `word`.
const ASSEMBLY_AI: Dialect = Dialect {
    signs: &[
        &["words.0.text", "utterances.0.text", "!segments"],
        &["words.0.text", "audio_url", "!segments"],
        &["words.0.text", "audio_duration", "confidence", "!segments"],
    ],
    places: &[Words("words.*"), Segments("utterances.*"), Segments("")],
    times: &[until("start", "end", 1e3)],
    language: &["language_code"],
    ..WHISPER
};

/// YouTube's json3 captions.
const YOUTUBE: Dialect = Dialect {
    signs: &[&["wireMagic", "events"], &["events.-1.segs"], &["events.0.segs"]],
    places: &[Segments("events.*")],
    word_lists: &["segs"],
    spelling: &["utf8"],
    times: &[lasting("tStartMs", "dDurationMs", 1e3)],
    word_offset: Some("tOffsetMs"),
    has_empty_segments: true,
    ..WHISPER
};

/// A NeMo manifest, in which `text` is the reference and must stay as it is.
const NEMO: Dialect = Dialect {
    signs: &[&["pred_text"]],
    places: &[Segments("")],
    text: &["pred_text"],
    word_lists: &["word"],
    times: &[until("start", "end", 1.), lasting("offset", "duration", 1.)],
    language: &["pred_lang", "lang"],
    ..WHISPER
};
