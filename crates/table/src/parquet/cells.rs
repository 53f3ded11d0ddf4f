//! Decodes one column of one row group a page at a time, since a group may hold a whole table.

use std::{
    collections::VecDeque,
    fs::File,
    io::{BufReader, Cursor, Read, Seek, SeekFrom},
    ops::Range,
};

use polars_arrow::{
    array::{Array, ListArray, StructArray, Utf8ViewArray, get_display},
    datatypes::Field,
};
use polars_parquet::{
    parquet::read::PageMetaData,
    read::{BasicDecompressor, ColumnChunkMetadata, PageReader, column_iter_to_arrays},
};
use polars_parquet_format::{PageHeader, thrift::protocol::TCompactInputProtocol};

use super::guard::Decoded;

/// A page's header holds little but its least and its greatest value.
const MAX_HEADER_BYTES: usize = 16 << 20;

pub(super) struct Cells<'a> {
    file: &'a File,
    chunk: &'a ColumnChunkMetadata,
    field: &'a Field,
    /// The bytes of the file that hold the pages that have not been read.
    unread: Range<u64>,
    /// The page of the dictionary, which every later page may point into.
    dictionary: Vec<u8>,
    decoded: VecDeque<Box<dyn Array>>,
    /// The index of the next cell in the first of `decoded`.
    index: usize,
}

impl<'a> Cells<'a> {
    pub(super) fn new(file: &'a File, chunk: &'a ColumnChunkMetadata, field: &'a Field) -> Self {
        Self {
            file,
            chunk,
            field,
            unread: chunk.byte_range(),
            dictionary: Vec::new(),
            decoded: VecDeque::new(),
            index: 0,
        }
    }

    /// The next row's cell as text, or `None` if it is null.
    pub(super) fn next_cell(&mut self) -> Decoded<Option<String>> {
        loop {
            match self.decoded.front() {
                Some(array) if self.index < array.len() => {
                    self.index += 1;
                    return Ok(text_at(&**array, self.index - 1));
                }
                Some(_) => {
                    self.decoded.pop_front();
                    self.index = 0;
                }
                None => self.decode_more()?,
            }
        }
    }

    fn decode_more(&mut self) -> Decoded<()> {
        let descriptor = &self.chunk.descriptor().descriptor;
        // A list may go on across pages, so all the pages of lists are decoded together.
        let wanted = if descriptor.max_rep_level > 0 { self.chunk.num_values().max(1) } else { 1 };
        let mut pages = Vec::new();
        let mut values = 0;
        while values < wanted {
            let (header, bytes) = self.next_page()?;
            if header.dictionary_page_header.is_some() {
                self.dictionary = bytes;
            } else {
                values += i64::from(value_count(&header));
                pages.extend(bytes);
            }
        }
        let bytes = Cursor::new([&self.dictionary[..], &pages].concat().into());
        let about = PageMetaData::new(0, values, self.chunk.compression(), descriptor.clone());
        let reader = PageReader::new_with_page_meta(bytes, about, Vec::new(), usize::MAX);
        let (arrays, _) = column_iter_to_arrays(
            vec![BasicDecompressor::new(reader, Vec::new())],
            vec![&descriptor.primitive_type],
            self.field.clone(),
            None,
        )?;
        self.decoded = arrays.into();
        Ok(())
    }

    /// The next page's header, and its bytes with those of the header.
    fn next_page(&mut self) -> Decoded<(PageHeader, Vec<u8>)> {
        if self.unread.is_empty() {
            return Err("a column has too few rows".into());
        }
        let mut file = BufReader::new(self.file);
        file.seek(SeekFrom::Start(self.unread.start))?;
        let mut protocol = TCompactInputProtocol::new(&mut file, MAX_HEADER_BYTES);
        let header = PageHeader::read_from_in_protocol(&mut protocol)?;
        let end = file.stream_position()? + u64::try_from(header.compressed_page_size)?;

        // polars allocates what a header asks for, so the footer must agree with it.
        let entries = header.dictionary_page_header.as_ref().map_or(0, |page| page.num_values);
        if i64::from(header.uncompressed_page_size) > self.chunk.uncompressed_size()
            || i64::from(value_count(&header)) > self.chunk.num_values()
            || entries > header.uncompressed_page_size
        {
            return Err("a page is larger than its column".into());
        }
        let mut bytes = Vec::new();
        file.seek(SeekFrom::Start(self.unread.start))?;
        file.take(end - self.unread.start).read_to_end(&mut bytes)?;
        self.unread.start = end;
        Ok((header, bytes))
    }
}

fn value_count(header: &PageHeader) -> i32 {
    let first_version = header.data_page_header.as_ref().map(|page| page.num_values);
    let second_version = header.data_page_header_v2.as_ref().map(|page| page.num_values);
    first_version.or(second_version).unwrap_or(0)
}

/// A list's items are joined by spaces, and a struct has only the field that was asked for.
fn text_at(array: &dyn Array, index: usize) -> Option<String> {
    if array.is_null(index) {
        return None;
    }
    let any = array.as_any();
    if let Some(strings) = any.downcast_ref::<Utf8ViewArray>() {
        Some(strings.value(index).into())
    } else if let Some(structs) = any.downcast_ref::<StructArray>() {
        text_at(&*structs.values()[0], index)
    } else if let Some(lists) = any.downcast_ref::<ListArray<i64>>() {
        let list = lists.value(index);
        let words: Vec<_> = (0..list.len()).filter_map(|item| text_at(&*list, item)).collect();
        Some(words.join(" "))
    } else {
        let mut text = String::new();
        get_display(array, "")(&mut text, index).ok()?;
        Some(text)
    }
}
