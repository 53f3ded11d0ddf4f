//! Follows the paths of [`dialects`](super::dialects) through JSON.

use serde_json::value::RawValue;

use super::json::{JsonObject, parse};

/// The members of a JSON object. Any other value has none.
#[derive(Default)]
pub(super) struct Fields<'a>(JsonObject<'a>);

/// A value that a path leads to, with the channel that it belongs to.
pub(super) type Selected<'a> = (&'a RawValue, Option<u32>);

impl<'a> From<JsonObject<'a>> for Fields<'a> {
    fn from(object: JsonObject<'a>) -> Self {
        Self(object)
    }
}

impl<'a> Fields<'a> {
    pub(super) fn of(value: &'a RawValue) -> Self {
        Self(value.get().starts_with('{').then(|| parse(value)).flatten().unwrap_or_default())
    }

    /// Adds the members of the object at `path`, in place of any with the same keys.
    pub(super) fn merged_with(mut self, path: &str) -> Self {
        self.0.extend(self.get(path).map(Self::of).unwrap_or_default().0);
        self
    }

    /// The first value at `path`.
    pub(super) fn get(&self, path: &str) -> Option<&'a RawValue> {
        if path.contains('.') {
            return self.select(path, None).first().map(|(value, _)| *value);
        }
        fn folded(key: &str) -> impl Iterator<Item = u8> {
            key.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
        }
        let alike = || self.0.iter().find(|(key, _)| folded(key).eq(folded(path)));
        self.0.get(path).or_else(|| Some(alike()?.1)).copied()
    }

    /// All the values at `path`. `channel_key` names the key that gives an object's channel.
    pub(super) fn select(&self, path: &str, channel_key: Option<&str>) -> Vec<Selected<'a>> {
        let mut steps = path.split('.');
        let first = steps.next().and_then(|key| self.get(key));
        let mut found: Vec<Selected> = first.map(|value| (value, None)).into_iter().collect();
        for step in steps {
            let mut children = Vec::new();
            for (value, channel) in found {
                if value.get().starts_with('{') {
                    children.extend(Self::of(value).get(step).map(|child| (child, channel)));
                    continue;
                }
                let items = items(value);
                let own = |item| parse::<u32>(channel_key.and_then(|key| Self::of(item).get(key))?);
                match step {
                    "*" => children
                        .extend(items.into_iter().map(|it| (it, channel.or_else(|| own(it))))),
                    "#" => children.extend(items.into_iter().zip((0..).map(Some))),
                    "-1" => children.extend(items.last().map(|&item| (item, channel))),
                    _ => {
                        let item = step.parse().ok().and_then(|index: usize| items.get(index));
                        children.extend(item.map(|&item| (item, channel)));
                    }
                }
            }
            found = children;
        }
        found
    }

    /// The number at `path`. It may be written as `1.5`, `"1.5"`, `"1.5s"`, or as the `seconds` and
    /// `nanos` of a protocol buffer.
    pub(super) fn number(&self, path: &str) -> Option<f64> {
        let value = self.get(path)?;
        if value.get().starts_with('{') {
            let part = |key| Self::of(value).get(key).and_then(plain_number).unwrap_or(0.);
            return Some(part("seconds") + part("nanos") / 1e9);
        }
        plain_number(value)
    }
}

fn plain_number(value: &RawValue) -> Option<f64> {
    let number = value.get().trim_matches('"').trim_end_matches('s').parse().ok();
    number.filter(|number: &f64| number.is_finite())
}

/// The items of a JSON array. Any other value has none.
pub(super) fn items(value: &RawValue) -> Vec<&RawValue> {
    value.get().starts_with('[').then(|| parse(value)).flatten().unwrap_or_default()
}
