//! Adds a column. The other columns' pages are copied without being decoded, so their values and
//! types stay whatever they are.

use std::{
    io::{Read, Seek, SeekFrom},
    ops::Range,
};

use polars_arrow::bitmap::Bitmap;
use polars_parquet::{
    parquet::{PARQUET_MAGIC, compression::compress},
    read::RowGroupMetadata,
    write::{CompressionOptions, Version, write_def_levels},
};
use polars_parquet_format::{
    ColumnChunk, ColumnMetaData, CompressionCodec, DataPageHeader, Encoding, PageHeader, PageType,
    Type, thrift::protocol::TCompactOutputProtocol,
};
use virgule_core::error::Result;

use super::{
    Parquet, footer,
    guard::{Decoded, guarded},
};
use crate::table::{AddColumn, BATCH_BYTES, Batch, NewColumn, Row};

const COPIED_BYTES: u64 = 1 << 20;

/// What a row adds to a batch besides its text, so that a batch of nulls has an end too.
const ROW_BYTES: usize = 16;

/// The new file.
struct Output<'a> {
    write: &'a mut dyn FnMut(&[u8]) -> Result<()>,
    length: i64,
    rows: usize,
}

impl Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.length += bytes.len() as i64;
        (self.write)(bytes)
    }
}

impl AddColumn for Parquet {
    fn add_column(
        &mut self,
        mut column: NewColumn,
        write: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        self.check_text(column.text)?;
        let mut footer = guarded(|| footer::with_column(&self.metadata.footer_buf, column.name))?;
        let mut output = Output { write, length: 0, rows: 0 };
        output.write(&PARQUET_MAGIC)?;
        for (old, group) in self.metadata.row_groups.iter().zip(&mut footer.row_groups) {
            let start = output.length;
            for (bytes, chunk) in old.byte_ranges_iter().zip(&mut group.columns) {
                relocate(chunk, output.length.wrapping_sub(bytes.start as i64));
                self.copy(bytes, &mut output)?;
            }
            let added = self.write_chunk(old, &mut column, &mut output)?;
            group.file_offset = Some(start);
            group.total_compressed_size = Some(output.length - start);
            group.total_byte_size =
                group.total_byte_size.saturating_add(added.total_uncompressed_size);
            group
                .columns
                .push(ColumnChunk::new(None, 0, added, None, None, None, None, None, None));
        }
        output.write(&guarded(|| footer::to_bytes(&footer))?)?;
        output.write(&PARQUET_MAGIC)
    }
}

impl Parquet {
    fn copy(&self, bytes: Range<u64>, output: &mut Output) -> Result<()> {
        let mut file = &self.file;
        for start in bytes.clone().step_by(COPIED_BYTES as usize) {
            let mut buffer = vec![0; COPIED_BYTES.min(bytes.end - start) as usize];
            guarded(|| {
                file.seek(SeekFrom::Start(start))?;
                Ok(file.read_exact(&mut buffer)?)
            })?;
            output.write(&buffer)?;
        }
        Ok(())
    }

    /// Writes the new column's cells for `group`, with a page for each batch.
    fn write_chunk(
        &self,
        group: &RowGroupMetadata,
        column: &mut NewColumn,
        output: &mut Output,
    ) -> Result<ColumnMetaData> {
        let start = output.length;
        let mut saved_bytes = 0;
        let mut texts = self.cells(group, column.text)?;
        let mut rows_left = group.num_rows();
        while rows_left > 0 {
            let mut batch = Batch::default();
            let mut bytes = 0;
            while rows_left > 0 && bytes < BATCH_BYTES {
                let text = guarded(|| texts.next_cell())?;
                bytes += ROW_BYTES + text.as_ref().map_or(0, String::len);
                rows_left -= 1;
                output.rows += 1;
                batch.rows.push(Row { line: output.rows, text, source: None });
            }
            let share = batch.rows.len() as f64 / group.num_rows() as f64;
            batch.file_bytes = (share * group.compressed_size() as f64) as u64;
            let cells = (column.fill)(&batch)?;
            let (header, page) = guarded(|| page(&cells))?;
            saved_bytes += i64::from(header.uncompressed_page_size - header.compressed_page_size);
            output.write(&page)?;
        }
        Ok(ColumnMetaData {
            type_: Type::BYTE_ARRAY,
            encodings: vec![Encoding::PLAIN, Encoding::RLE],
            path_in_schema: vec![column.name.into()],
            codec: CompressionCodec::SNAPPY,
            num_values: group.num_rows() as i64,
            total_uncompressed_size: output.length - start + saved_bytes,
            total_compressed_size: output.length - start,
            key_value_metadata: None,
            data_page_offset: start,
            index_page_offset: None,
            dictionary_page_offset: None,
            statistics: None,
            encoding_stats: None,
            bloom_filter_offset: None,
            bloom_filter_length: None,
            size_statistics: None,
        })
    }
}

/// Notes that a chunk's pages have moved by `distance`. Its page index and its Bloom filter lie
/// elsewhere and only speed up searches, so they are left behind.
fn relocate(chunk: &mut ColumnChunk, distance: i64) {
    chunk.file_offset = 0;
    chunk.offset_index_offset = None;
    chunk.offset_index_length = None;
    chunk.column_index_offset = None;
    chunk.column_index_length = None;
    let Some(about) = &mut chunk.meta_data else { return };
    about.index_page_offset = None;
    about.bloom_filter_offset = None;
    about.bloom_filter_length = None;
    // An offset of zero says that there is no such page.
    for offset in about.dictionary_page_offset.iter_mut().chain([&mut about.data_page_offset]) {
        if *offset != 0 {
            *offset = offset.wrapping_add(distance);
        }
    }
}

/// A plain page of `cells`: its header, and its bytes with those of the header.
fn page(cells: &[Option<String>]) -> Decoded<(PageHeader, Vec<u8>)> {
    let mut plain = Vec::new();
    let is_filled: Bitmap = cells.iter().map(Option::is_some).collect();
    write_def_levels(&mut plain, true, Some(&is_filled), cells.len(), Version::V1)?;
    for cell in cells.iter().flatten() {
        plain.extend(u32::try_from(cell.len())?.to_le_bytes());
        plain.extend(cell.as_bytes());
    }
    let mut compressed = Vec::new();
    compress(CompressionOptions::Snappy, &plain, &mut compressed)?;
    let header = PageHeader {
        type_: PageType::DATA_PAGE,
        uncompressed_page_size: plain.len().try_into()?,
        compressed_page_size: compressed.len().try_into()?,
        crc: None,
        data_page_header: Some(DataPageHeader {
            num_values: cells.len().try_into()?,
            encoding: Encoding::PLAIN,
            definition_level_encoding: Encoding::RLE,
            repetition_level_encoding: Encoding::RLE,
            statistics: None,
        }),
        index_page_header: None,
        dictionary_page_header: None,
        data_page_header_v2: None,
    };
    let mut bytes = Vec::new();
    header.write_to_out_protocol(&mut TCompactOutputProtocol::new(&mut bytes))?;
    bytes.extend(compressed);
    Ok((header, bytes))
}
