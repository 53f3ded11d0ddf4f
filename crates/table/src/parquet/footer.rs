//! Reads a file's footer whole, names a new column in it, and writes it back.

use base64::{Engine, engine::general_purpose::STANDARD};
use polars_arrow_format::ipc::{
    self,
    planus::{Builder, ReadAsRoot},
};
use polars_parquet_format::{
    ColumnOrder, ConvertedType, FieldRepetitionType, FileMetaData, LogicalType, SchemaElement,
    Type,
    thrift::protocol::{TCompactInputProtocol, TCompactOutputProtocol},
};

use super::guard::Decoded;

/// The key of the schema that has what Parquet's types lack, such as time zones and the features
/// of a Hugging Face dataset.
const ARROW_SCHEMA: &str = "ARROW:schema";

/// Other programs' lists of the columns, which would hide the new one from those programs.
const OTHER_SCHEMAS: [&str; 2] =
    ["org.apache.spark.sql.parquet.row.metadata", "parquet.avro.schema"];

/// An Arrow message opens with these bytes and its length, or in old files with its length alone.
const CONTINUATION: [u8; 4] = [0xff; 4];

/// The parser counts what it allocates, which is at most this many times what it reads.
const GROWTH: usize = 16;

/// Parses the footer in `bytes`, and adds a column of strings to its schemas.
pub(super) fn with_column(bytes: &[u8], name: &str) -> Decoded<FileMetaData> {
    let mut protocol = TCompactInputProtocol::new(bytes, GROWTH * bytes.len());
    let mut footer = FileMetaData::read_from_in_protocol(&mut protocol)?;
    if footer.encryption_algorithm.is_some() {
        return Err("it is encrypted".into());
    }
    *footer.schema[0].num_children.get_or_insert(0) += 1;
    footer.schema.push(SchemaElement {
        type_: Some(Type::BYTE_ARRAY),
        type_length: None,
        repetition_type: Some(FieldRepetitionType::OPTIONAL),
        name: name.into(),
        num_children: None,
        converted_type: Some(ConvertedType::UTF8),
        scale: None,
        precision: None,
        field_id: None,
        logical_type: Some(LogicalType::STRING(Default::default())),
    });
    if let Some(orders) = &mut footer.column_orders {
        orders.push(ColumnOrder::TYPEORDER(Default::default()));
    }
    if let Some(entries) = &mut footer.key_value_metadata {
        entries.retain(|entry| !OTHER_SCHEMAS.contains(&&*entry.key));
        let arrow = entries.iter_mut().find(|entry| entry.key == ARROW_SCHEMA);
        if let Some(schema) = arrow.and_then(|entry| entry.value.as_mut()) {
            *schema = arrow_schema_with_column(schema, name)?;
        }
    }
    Ok(footer)
}

/// Edits the message itself, since polars would put the types that it has in place of the others.
fn arrow_schema_with_column(encoded: &str, name: &str) -> Decoded<String> {
    let bytes = STANDARD.decode(encoded)?;
    let after_length = &bytes.strip_prefix(&CONTINUATION).unwrap_or(&bytes)[4..];
    let mut message = ipc::Message::try_from(ipc::MessageRef::read_as_root(after_length)?)?;
    let Some(ipc::MessageHeader::Schema(schema)) = &mut message.header else {
        return Err("its Arrow schema is none".into());
    };
    schema.fields.get_or_insert_default().push(ipc::Field {
        name: Some(name.into()),
        nullable: true,
        type_: Some(ipc::Type::Utf8(Box::new(ipc::Utf8 {}))),
        dictionary: None,
        children: Some(Vec::new()),
        custom_metadata: None,
    });
    let mut body = Builder::new().finish(&message, None).to_vec();
    body.resize(body.len().next_multiple_of(8), 0);
    let length = u32::try_from(body.len())?.to_le_bytes();
    Ok(STANDARD.encode([&CONTINUATION[..], &length, &body].concat()))
}

/// The footer and its length.
pub(super) fn to_bytes(footer: &FileMetaData) -> Decoded<Vec<u8>> {
    let mut bytes = Vec::new();
    footer.write_to_out_protocol(&mut TCompactOutputProtocol::new(&mut bytes))?;
    let length = u32::try_from(bytes.len())?;
    bytes.extend(length.to_le_bytes());
    Ok(bytes)
}
