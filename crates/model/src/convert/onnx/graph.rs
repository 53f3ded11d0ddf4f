//! Builds an ONNX graph one operator at a time, and writes it with its weights.

use std::{
    cell::RefCell,
    collections::BTreeMap,
    io::Write,
    ops::{Add, Mul, Sub},
    path::Path,
};

use prost::Message;
use virgule_core::{
    disk,
    error::{Error, Result},
};
use virgule_kernels::FrozenMatrix;

use super::proto::{self, Attribute, FLOAT, INT64, ValueInfo};

/// The first version of the operators that has layer normalisation, and the format that goes with it.
const OPSET: i64 = 17;
const IR_VERSION: i64 = 8;

/// A runtime can map a weight into memory if it starts at a multiple of this.
const ALIGNMENT: usize = 4096;

#[derive(Default)]
pub(super) struct Graph {
    proto: RefCell<proto::Graph>,
    /// Each weight's values and dimensions, by its name.
    weights: RefCell<BTreeMap<String, (FrozenMatrix, Vec<usize>)>>,
}

/// An input, a constant or an operator's result. Arithmetic broadcasts as in NumPy.
#[derive(Clone)]
pub(super) struct Value<'a> {
    graph: &'a Graph,
    name: String,
}

impl Graph {
    pub(super) fn input(&self, name: &str, dimensions: &[&str]) -> Value<'_> {
        self.proto.borrow_mut().inputs.push(ValueInfo::new(name, INT64, dimensions, &[]));
        Value { graph: self, name: name.into() }
    }

    pub(super) fn output(&self, name: &str, value: &Value, free: &[&str], fixed: &[usize]) {
        self.node(name.into(), "Identity", &[value], &[]);
        self.proto.borrow_mut().outputs.push(ValueInfo::new(name, FLOAT, free, fixed));
    }

    /// A weight is stored once, however often it is asked for.
    pub(super) fn weight(
        &self,
        name: &str,
        values: FrozenMatrix,
        dimensions: &[usize],
    ) -> Value<'_> {
        self.weights.borrow_mut().insert(name.into(), (values, dimensions.into()));
        Value { graph: self, name: name.into() }
    }

    pub(super) fn float(&self, value: f32) -> Value<'_> {
        self.constant(FLOAT, None, value.to_le_bytes().into())
    }

    pub(super) fn floats(&self, values: &[f32]) -> Value<'_> {
        self.constant(FLOAT, Some(values.len()), bytemuck::cast_slice(values).into())
    }

    pub(super) fn int(&self, value: i64) -> Value<'_> {
        self.constant(INT64, None, value.to_le_bytes().into())
    }

    pub(super) fn ints(&self, values: &[i64]) -> Value<'_> {
        self.constant(INT64, Some(values.len()), bytemuck::cast_slice(values).into())
    }

    /// A vector of this `length`, or else a scalar.
    fn constant(&self, data_type: i32, length: Option<usize>, raw_data: Vec<u8>) -> Value<'_> {
        let all = &mut self.proto.borrow_mut().initializers;
        let name = format!("constant_{}", all.len());
        let dims = Vec::from_iter(length.map(|length| length as i64));
        all.push(proto::Tensor {
            name: name.clone(),
            dims,
            data_type,
            raw_data,
            ..Default::default()
        });
        Value { graph: self, name }
    }

    fn node(
        &self,
        name: String,
        operator: &str,
        inputs: &[&Value],
        attributes: &[Attribute],
    ) -> Value<'_> {
        self.proto.borrow_mut().nodes.push(proto::Node {
            inputs: inputs.iter().map(|input| input.name.clone()).collect(),
            outputs: vec![name.clone()],
            name: name.clone(),
            op_type: operator.into(),
            attributes: attributes.into(),
        });
        Value { graph: self, name }
    }

    /// Writes the graph to `folder/file`. The weights go into a file beside it, because protobuf
    /// cannot hold more than 2 GB.
    pub(super) fn write(self, folder: &Path, file: &str) -> Result<()> {
        let mut graph = self.proto.into_inner();
        let location = format!("{file}.data");
        let path = folder.join(&location);
        disk::write_with(&path, |data| {
            let mut offset = 0;
            for (name, (matrix, dimensions)) in self.weights.into_inner() {
                let values = matrix.values();
                let bytes: &[u8] = bytemuck::cast_slice(&values);
                let padding = vec![0; bytes.len().next_multiple_of(ALIGNMENT) - bytes.len()];
                let written = data.write_all(bytes).and_then(|()| data.write_all(&padding));
                written.map_err(|e| Error::writing(&path, e))?;
                let place = [
                    ("location", location.clone()),
                    ("offset", offset.to_string()),
                    ("length", bytes.len().to_string()),
                ];
                graph.initializers.push(proto::Tensor {
                    name,
                    dims: dimensions.iter().map(|&size| size as i64).collect(),
                    data_type: FLOAT,
                    external_data: place
                        .map(|(key, value)| proto::Entry { key: key.into(), value })
                        .into(),
                    data_location: proto::EXTERNAL,
                    raw_data: Vec::new(),
                });
                offset += bytes.len() + padding.len();
            }
            Ok(())
        })?;
        let model = proto::Model {
            ir_version: IR_VERSION,
            producer_name: "virgule".into(),
            producer_version: env!("CARGO_PKG_VERSION").into(),
            graph: proto::Graph { name: "member".into(), ..graph },
            opset_import: vec![proto::OperatorSet { domain: String::new(), version: OPSET }],
        };
        disk::write(&folder.join(file), model.encode_to_vec())
    }
}

impl<'a> Value<'a> {
    pub(super) fn apply_with(
        &self,
        operator: &str,
        others: &[&Value],
        attributes: &[Attribute],
    ) -> Self {
        let name = format!("{operator}_{}", self.graph.proto.borrow().nodes.len());
        self.graph.node(name, operator, &[&[self], others].concat(), attributes)
    }

    pub(super) fn apply(&self, operator: &str, others: &[&Value]) -> Self {
        self.apply_with(operator, others, &[])
    }

    pub(super) fn cast(&self, data_type: i32) -> Self {
        self.apply_with("Cast", &[], &[Attribute::of_int("to", data_type.into())])
    }

    pub(super) fn clamp(&self, low: &Value, high: &Value) -> Self {
        self.apply("Max", &[low]).apply("Min", &[high])
    }

    pub(super) fn concat(&self, next: &Value, axis: i64) -> Self {
        self.apply_with("Concat", &[next], &[Attribute::of_int("axis", axis)])
    }

    /// Picks one element along `axis` for each of `indices`, which has as many dimensions.
    pub(super) fn pick(&self, indices: &Value, axis: i64) -> Self {
        self.apply_with("GatherElements", &[indices], &[Attribute::of_int("axis", axis)])
    }

    pub(super) fn permute(&self, order: &[i64]) -> Self {
        self.apply_with("Transpose", &[], &[Attribute::of_ints("perm", order)])
    }

    /// A size of 0 keeps that dimension as it is, and one of -1 takes what is left.
    pub(super) fn reshape(&self, shape: &[i64]) -> Self {
        self.apply("Reshape", &[&self.graph.ints(shape)])
    }

    pub(super) fn slice(&self, axis: i64, start: i64, end: i64) -> Self {
        let [start, end, axis] = [start, end, axis].map(|value| self.graph.ints(&[value]));
        self.apply("Slice", &[&start, &end, &axis])
    }

    pub(super) fn unsqueeze(&self, axes: &[i64]) -> Self {
        self.apply("Unsqueeze", &[&self.graph.ints(axes)])
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl<'a> $operator<&Value<'_>> for Value<'a> {
            type Output = Self;

            fn $method(self, other: &Value) -> Self {
                self.apply(stringify!($operator), &[other])
            }
        }

        impl<'a> $operator<f32> for Value<'a> {
            type Output = Self;

            fn $method(self, other: f32) -> Self {
                self.apply(stringify!($operator), &[&self.graph.float(other)])
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul);
