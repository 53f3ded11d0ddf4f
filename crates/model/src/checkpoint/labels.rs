//! Maps the labels of a third-party token classifier to Virgule's marks.

use virgule_core::{
    error::{Error, Result},
    refuse,
};
use virgule_spec::LabelMapping;
use virgule_text::{Label, MarkSet};

use super::ModelConfig;

/// The label names that published models use for each mark. The shared task itself treats `!` and
/// `;` as a full stop.
const NAMES: [(&str, &[&str]); 6] = [
    ("0", &["", "O", "OO", "NONE", "EMPTY", "SPACE", "_"]),
    (",", &["COMMA"]),
    (".", &["PERIOD", "FULLSTOP", "DOT", "!", "EXCLAMATION", "EXCLAMATIONMARK", ";", "SEMICOLON"]),
    ("?", &["QUESTION", "QUESTIONMARK", "QMARK"]),
    ("-", &["DASH", "HYPHEN"]),
    (":", &["COLON"]),
];

pub(super) fn marks_of(
    model: &ModelConfig,
    outputs: usize,
    given: Option<&LabelMapping>,
    marks: &MarkSet,
) -> Result<Vec<Label>> {
    let mapping = match given {
        Some(LabelMapping::InOrder(symbols)) if symbols.len() == outputs => {
            return symbols.iter().map(|symbol| Ok(marks.parse(symbol)?)).collect();
        }
        Some(LabelMapping::InOrder(symbols)) => refuse!(
            "`labels` lists {} labels, but {} has {outputs} outputs",
            symbols.len(),
            model.base
        ),
        Some(LabelMapping::ByName(mapping)) => mapping,
        None => &Default::default(),
    };
    let names = names_of(model, outputs)?;
    if let Some(stray) = mapping.keys().find(|name| !names.contains(name)) {
        refuse!("`labels` maps {stray:?}, but the labels of {} are {names:?}", model.base);
    }
    let unknown = |name: &String| {
        let remedy =
            format!("map it with labels = {{ {name:?} = \"0\" }}, or list our marks in its order");
        Error::input(format!("the label {name:?} of {} is no known mark; {remedy}", model.base))
    };
    let mark = |name: &String| match mapping.get(name) {
        Some(symbol) => Ok(marks.parse(symbol)?),
        None => known_mark(name, marks).ok_or_else(|| unknown(name)),
    };
    names.iter().map(mark).collect()
}

fn names_of(model: &ModelConfig, outputs: usize) -> Result<Vec<String>> {
    let unnamed = |index| format!("LABEL_{index}");
    let named = |index: usize| {
        model.json["id2label"][index.to_string()]
            .as_str()
            .map_or_else(|| unnamed(index), Into::into)
    };
    let names: Vec<String> = (0..outputs).map(named).collect();
    if names[0] != unnamed(0) {
        return Ok(names);
    }
    // simpletransformers keeps the names in a file of its own.
    let listed = serde_json::from_value::<Vec<String>>(
        model.settings("model_args.json")?["labels_list"].take(),
    );
    Ok(listed.ok().filter(|listed| listed.len() == outputs).unwrap_or(names))
}

fn known_mark(name: &str, marks: &MarkSet) -> Option<Label> {
    let plain = |name: &str| {
        let mut spelt = name.to_uppercase();
        if name.len() > 1 {
            spelt = spelt.replace(['_', ' '], "");
        }
        let known = NAMES.iter().find(|(_, names)| names.contains(&spelt.as_str()));
        marks.find(name).or_else(|| marks.find(known?.0))
    };
    // A joint label such as `.U` is a mark followed by whether the word has a capital. An
    // apostrophe counts as no mark.
    let joint = || {
        name.strip_suffix(['O', 'U'])
            .filter(|mark| mark.len() == 1)
            .and_then(|mark| plain(&mark.replace('\'', "O")))
    };
    plain(name).or_else(joint)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_names_need_no_mapping() {
        let marks = MarkSet::default();
        let names = [
            "O",
            "comma",
            "FULL_STOP",
            "Question mark",
            ":",
            "!",
            ".U",
            "OU",
            ",O",
            "'O",
            "-U",
            "LABEL_1",
            "B-PER",
        ];
        let found =
            names.map(|name| known_mark(name, &marks).map_or("none", |mark| marks.symbol(mark)));
        assert_eq!(found, ["0", ",", ".", "?", ":", ".", ".", "0", ",", "0", "-", "none", "none"]);
    }
}
