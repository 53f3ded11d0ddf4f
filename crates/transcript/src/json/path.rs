//! The paths and conditions of a dialect, and how they are followed through JSON.

use std::sync::Arc;

use serde::Deserialize;

use super::document::Node;

/// One path or condition, or a list of them.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Strings", bound = "T: From<String>")]
pub(super) struct Many<T>(pub Vec<T>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Strings {
    One(String),
    More(Vec<String>),
}

/// Steps that are joined by dots. The empty path leads to the value that it starts from.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "String")]
pub(super) struct Path(Vec<Step>);

#[derive(Debug, PartialEq)]
enum Step {
    /// A key, or the index of an item.
    Key(String),
    /// `name*` is the first key that starts so.
    Prefix(String),
    /// `*` is every item of a list, or every value of an object.
    All,
    /// `#` is every item of a list of channels.
    Channels,
    /// `1..` ends a path, and is every item but the first.
    Rest,
}

/// Tests that are joined by spaces, and must all hold.
#[derive(Debug, Default)]
pub(super) struct Condition(Vec<Test>);

#[derive(Debug)]
enum Test {
    /// `path` leads to a value other than `null`.
    Has(Path),
    /// `!path` leads to nothing, `null`, `false` or an empty string.
    Lacks(Path),
    /// `path=value`
    Equals(Path, String),
    /// `path!=value`, where the path leads to something.
    Differs(Path, String),
}

/// A key without its capitals and underscores, since the makers' client libraries spell the same
/// key in different ways.
pub(super) fn folded(key: &str) -> impl Iterator<Item = char> {
    key.chars().filter(|&c| c != '_').map(|c| c.to_ascii_lowercase())
}

impl From<String> for Path {
    fn from(path: String) -> Self {
        let step = |step: &str| match step {
            "*" => Step::All,
            "#" => Step::Channels,
            _ => match step.strip_suffix('*') {
                Some(prefix) => Step::Prefix(folded(prefix).collect()),
                None => Step::Key(step.into()),
            },
        };
        let rest = path.strip_suffix(".1..");
        let mut steps: Vec<_> = rest.unwrap_or(&path).split_terminator('.').map(step).collect();
        steps.extend(rest.map(|_| Step::Rest));
        Self(steps)
    }
}

impl Path {
    /// The first value that the path leads to, if it takes the first item of each list.
    pub(super) fn first<'a>(&self, from: Node<'a>) -> Option<Node<'a>> {
        self.0.iter().try_fold(from, |node, step| step.first(node))
    }

    pub(super) fn all<'a>(&self, from: Node<'a>) -> Vec<Node<'a>> {
        self.with_channels(from).into_iter().map(|(node, _)| node).collect()
    }

    /// The strings that the path leads to. A `null` counts as an empty one.
    pub(super) fn strings<'a>(&self, from: Node<'a>) -> Vec<Node<'a>> {
        let mut found = self.all(from);
        found.retain(|value| value.is_string() || value.is_null());
        found
    }

    /// Every value that the path leads to, with its index in a list of channels.
    pub(super) fn with_channels<'a>(&self, from: Node<'a>) -> Vec<(Node<'a>, Option<usize>)> {
        let mut found = Vec::new();
        visit(&self.0, from, None, &mut found);
        found
    }

    /// Whether the path leads to each item of a list.
    pub(super) fn ends_in_list(&self) -> bool {
        self.0.last() == Some(&Step::All)
    }

    /// Whether the first list on the path is there, and is empty.
    pub(super) fn meets_empty_list(&self, from: Node) -> bool {
        let Some(index) = self.0.iter().position(|step| *step == Step::All) else { return false };
        let list = self.0[..index].iter().try_fold(from, |node, step| step.first(node));
        list.is_some_and(|list| list.is_array() && list.children().next().is_none())
    }

    pub(super) fn last_key(&self) -> Option<&str> {
        match self.0.last()? {
            Step::Key(key) => Some(key),
            _ => None,
        }
    }
}

fn visit<'a>(
    steps: &[Step],
    node: Node<'a>,
    channel: Option<usize>,
    found: &mut Vec<(Node<'a>, Option<usize>)>,
) {
    let [step, rest @ ..] = steps else { return found.push((node, channel)) };
    match step {
        Step::All => node.children().for_each(|child| visit(rest, child, channel, found)),
        Step::Rest => node.children().skip(1).for_each(|child| visit(rest, child, channel, found)),
        Step::Channels => {
            for (index, child) in node.children().enumerate() {
                visit(rest, child, Some(index), found);
            }
        }
        Step::Key(_) | Step::Prefix(_) => {
            if let Some(child) = step.first(node) {
                visit(rest, child, channel, found);
            }
        }
    }
}

impl Step {
    fn first<'a>(&self, node: Node<'a>) -> Option<Node<'a>> {
        match self {
            Self::All | Self::Channels => node.children().next(),
            Self::Rest => node.children().nth(1),
            Self::Key(index) if node.is_array() => node.children().nth(index.parse().ok()?),
            Self::Key(name) => {
                let alike = node.members().filter(|(key, _)| folded(key).eq(folded(name)));
                alike.max_by_key(|(key, _)| key == name).map(|(_, value)| value)
            }
            Self::Prefix(prefix) => {
                let starts_so = |key| folded(key).take(prefix.len()).eq(prefix.chars());
                node.members().find(|(key, _)| starts_so(key)).map(|(_, value)| value)
            }
        }
    }
}

impl From<String> for Condition {
    fn from(condition: String) -> Self {
        let test = |test: &str| {
            let path = |path: &str| Path::from(path.to_string());
            if let Some((left, value)) = test.split_once("!=") {
                Test::Differs(path(left), value.into())
            } else if let Some((left, value)) = test.split_once('=') {
                Test::Equals(path(left), value.into())
            } else if let Some(rest) = test.strip_prefix('!') {
                Test::Lacks(path(rest))
            } else {
                Test::Has(path(test))
            }
        };
        Self(condition.split_whitespace().map(test).collect())
    }
}

impl Test {
    fn holds(&self, node: Node) -> bool {
        let scalar = |path: &Path| path.first(node).and_then(Node::scalar);
        match self {
            Self::Has(path) => path.first(node).is_some_and(|value| !value.is_null()),
            Self::Lacks(path) => path
                .first(node)
                .is_none_or(|value| matches!(value.raw(), "null" | "false" | "\"\"")),
            Self::Equals(path, value) => scalar(path) == Some(value),
            Self::Differs(path, value) => scalar(path).is_some_and(|found| found != value),
        }
    }
}

impl<T: From<String>> From<Strings> for Many<T> {
    fn from(strings: Strings) -> Self {
        Self(match strings {
            Strings::One(string) => vec![string.into()],
            Strings::More(strings) => strings.into_iter().map(T::from).collect(),
        })
    }
}

impl Many<Condition> {
    /// Whether any of the conditions holds.
    pub(super) fn hold_of(&self, node: Node) -> bool {
        self.0.iter().any(|Condition(tests)| tests.iter().all(|test| test.holds(node)))
    }
}

impl Many<Path> {
    pub(super) fn all<'a>(&self, from: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.0.iter().flat_map(move |path| path.all(from))
    }

    /// The first value that each path leads to.
    pub(super) fn firsts<'a>(&self, from: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        self.0.iter().filter_map(move |path| path.first(from))
    }

    /// Those values in `node`, and then in each object around it.
    pub(super) fn inherited<'a>(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        node.and_ancestors()
            .filter(|holder| holder.is_object())
            .flat_map(|holder| self.firsts(holder))
    }

    /// The inherited values that are names or numbers.
    pub(super) fn names(&self, node: Node) -> impl Iterator<Item = Arc<str>> {
        self.inherited(node).filter_map(|value| {
            let scalar = value.scalar()?;
            value.mark_read();
            Some(if value.is_string() { value.text().text().into() } else { scalar.into() })
        })
    }
}
