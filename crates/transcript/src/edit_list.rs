//! The edits of a whole file, at 8 bytes each.

use std::{collections::HashMap, ops::Range};

use crate::edit::Edit;

/// A list of edits. Nearly all edits are alike but for their place, so each stores only its offset
/// and the index of its change.
#[derive(Default)]
pub struct EditList {
    edits: Vec<(u32, u32)>,
    /// Each distinct change: the number of bytes that it replaces, and the text that it puts there.
    changes: Vec<(usize, String)>,
    indices: HashMap<(usize, String), u32>,
}

impl EditList {
    pub fn push(&mut self, Edit { range, text }: Edit) {
        let index = *self.indices.entry((range.len(), text)).or_insert_with_key(|change| {
            self.changes.push(change.clone());
            self.changes.len() as u32 - 1
        });
        self.edits.push((range.start as u32, index));
    }

    pub(super) fn sort(&mut self) {
        let changes = &self.changes;
        self.edits.sort_unstable_by_key(|&(start, index)| (start, changes[index as usize].0));
    }

    pub fn iter(&self) -> impl Iterator<Item = Edit> {
        self.edits.iter().map(|edit| self.unpack(edit))
    }

    /// The edits that end inside `range` or at its end. The list must be sorted.
    pub(super) fn within(&self, range: Range<usize>) -> impl Iterator<Item = Edit> {
        let until = |offset| {
            let end =
                |&(start, index): &(u32, u32)| start as usize + self.changes[index as usize].0;
            self.edits.partition_point(|edit| end(edit) <= offset)
        };
        self.edits[until(range.start)..until(range.end)].iter().map(|edit| self.unpack(edit))
    }

    fn unpack(&self, &(start, index): &(u32, u32)) -> Edit {
        let (length, text) = &self.changes[index as usize];
        Edit::new(start as usize..start as usize + length, text)
    }
}
