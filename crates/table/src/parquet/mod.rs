//! Parquet, of which only the columns that are asked for are ever decoded.

mod adding;
mod cells;
mod footer;
mod guard;

use std::{fs::File, io::Read, path::Path};

use polars_arrow::datatypes::{ArrowDataType, Field};
use polars_parquet::read::{
    FileMetadata, PrimitiveLogicalType, RowGroupMetadata, n_columns, read_metadata,
    schema::parquet_to_arrow_schema,
};
use virgule_core::{error::Result, message::Setting, refuse};

pub use self::guard::hide_caught_panics;
use self::{cells::Cells, guard::guarded};
use crate::{
    columns::{Column, Columns},
    frames::TableFormat,
    table::{Row, Table},
};

pub struct Parquet {
    file: File,
    metadata: FileMetadata,
    columns: Columns,
    /// How each of `columns` is stored.
    leaves: Vec<Leaf>,
}

/// A column, or one field of a column of structs.
struct Leaf {
    name: String,
    /// Its type, inside structs that have no other field.
    field: Field,
    /// The index of its first chunk in a row group.
    chunk: usize,
    has_strings: bool,
}

impl Parquet {
    /// Whether the file has Parquet's extension, or starts as one does.
    pub fn is_at(path: &Path) -> bool {
        let mut start = [0; 5];
        let mut read_start = || File::open(path).and_then(|mut file| file.read_exact(&mut start));
        TableFormat::from_path(path) == Some(TableFormat::Parquet)
            || (path.is_file() && read_start().is_ok() && start == *b"PAR1\x15")
    }

    pub fn open(mut file: File) -> Result<Self> {
        guarded(|| {
            let metadata = read_metadata(&mut file)?;
            // The types in Arrow's own schema are left aside, so every kind of string reads alike.
            let schema = parquet_to_arrow_schema(metadata.schema().fields());
            let mut chunks = 0;
            let leaves: Vec<_> =
                schema.iter_values().flat_map(|field| leaves(field, &mut chunks)).collect();
            if chunks != metadata.schema().columns().len() {
                return Err("two columns have the same name".into());
            }
            let column =
                |leaf: &Leaf| Column { name: leaf.name.clone(), looks_like_text: leaf.has_strings };
            let columns = Columns(leaves.iter().map(column).collect());
            Ok(Self { file, metadata, columns, leaves })
        })
    }

    fn check_text(&self, index: usize) -> Result<()> {
        let Leaf { name, chunk, has_strings, .. } = &self.leaves[index];
        let stored = &self.metadata.schema().columns()[*chunk].descriptor.primitive_type;
        // A shard in which every cell is null may have no other type.
        if !has_strings && stored.logical_type != Some(PrimitiveLogicalType::Unknown) {
            refuse!(Setting::Field => "the column {name:?} holds no strings; name another");
        }
        Ok(())
    }

    fn cells<'a>(&'a self, group: &'a RowGroupMetadata, index: usize) -> Result<Cells<'a>> {
        let leaf = &self.leaves[index];
        guarded(|| Ok(Cells::new(&self.file, &group.parquet_columns()[leaf.chunk], &leaf.field)))
    }
}

impl Table for Parquet {
    fn columns(&self) -> &Columns {
        &self.columns
    }

    fn read(
        &mut self,
        text: usize,
        source: Option<usize>,
        take: &mut dyn FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        self.check_text(text)?;
        let mut line = 0;
        for group in &self.metadata.row_groups {
            let mut texts = self.cells(group, text)?;
            let mut sources = source.map(|source| self.cells(group, source)).transpose()?;
            for _ in 0..group.num_rows() {
                line += 1;
                let text = guarded(|| texts.next_cell())?;
                let source = guarded(|| sources.as_mut().map_or(Ok(None), Cells::next_cell))?;
                take(Row { line, text, source })?;
            }
        }
        Ok(())
    }
}

/// The leaves of `field` that are stored in one chunk. `chunks` counts the chunks that are passed.
fn leaves(field: &Field, chunks: &mut usize) -> Vec<Leaf> {
    if let ArrowDataType::Struct(children) = &field.dtype {
        let wrap = |leaf: Leaf| Leaf {
            name: format!("{}.{}", field.name, leaf.name),
            field: Field { dtype: ArrowDataType::Struct(vec![leaf.field]), ..field.clone() },
            ..leaf
        };
        return children.iter().flat_map(|child| leaves(child, chunks)).map(wrap).collect();
    }
    let chunk = *chunks;
    *chunks += n_columns(&field.dtype);
    if *chunks != chunk + 1 {
        return Vec::new();
    }
    let has_strings = match &field.dtype {
        ArrowDataType::LargeList(item) => item.dtype == ArrowDataType::Utf8View,
        dtype => *dtype == ArrowDataType::Utf8View,
    };
    vec![Leaf { name: field.name.to_string(), field: field.clone(), chunk, has_strings }]
}
