//! The stored form of vectors, lists and indexes: safetensors, with the kind and its version as metadata.

use std::{collections::HashMap, fmt::Display};

use bytemuck::Pod;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

use crate::Error;

#[derive(Clone, Copy)]
pub struct Format {
    pub kind: &'static str,
    pub version: u32,
}

pub struct Contents<'a> {
    format: Format,
    tensors: SafeTensors<'a>,
}

pub fn tensor<'a>(dtype: Dtype, shape: &[usize], values: &'a [impl Pod]) -> TensorView<'a> {
    TensorView::new(dtype, shape.into(), bytemuck::cast_slice(values)).expect("the values fill the shape")
}

impl Format {
    pub fn write<'a>(self, tensors: impl IntoIterator<Item = (&'static str, TensorView<'a>)>) -> Vec<u8> {
        let metadata = HashMap::from([(self.key(), self.version.to_string())]);
        safetensors::serialize(tensors, Some(metadata)).expect("the header is small")
    }

    pub fn read(self, bytes: &[u8]) -> Result<Contents<'_>, Error> {
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(|cause| self.damaged(cause))?;
        let version = header.metadata().as_ref().and_then(|metadata| metadata.get(&self.key())?.parse().ok());
        let found = version.ok_or_else(|| self.damaged("the file holds something else"))?;
        if found > self.version {
            return Err(Error::Newer { kind: self.kind, found, known: self.version });
        }
        Ok(Contents {
            format: self,
            tensors: SafeTensors::deserialize(bytes).map_err(|cause| self.damaged(cause))?,
        })
    }

    pub fn damaged(self, cause: impl Display) -> Error {
        Error::Damaged { kind: self.kind, cause: cause.to_string() }
    }

    fn key(self) -> String {
        format!("citecast {}", self.kind)
    }
}

impl Contents<'_> {
    /// A tensor's shape and values.
    pub fn get<T: Pod, const RANK: usize>(
        &self,
        name: &str,
        dtype: Dtype,
    ) -> Result<([usize; RANK], Vec<T>), Error> {
        let tensor = self.tensors.tensor(name).map_err(|cause| self.format.damaged(cause))?;
        match tensor.shape().try_into() {
            Ok(shape) if tensor.dtype() == dtype => Ok((shape, bytemuck::pod_collect_to_vec(tensor.data()))),
            _ => Err(self.format.damaged(format!("`{name}` has the wrong type or shape"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use citecast_corpus::Row;

    use super::*;
    use crate::{Nearest, Neighbor, Vectors};

    fn file(header: &str, data: &[u8]) -> Vec<u8> {
        [&(header.len() as u64).to_le_bytes(), header.as_bytes(), data].concat()
    }

    fn vectors_file(version: u32) -> Vec<u8> {
        let tensor = r#""vectors":{"dtype":"F32","shape":[1,2],"data_offsets":[0,8]}"#;
        let header = format!(r#"{{"__metadata__":{{"citecast vectors":"{version}"}},{tensor}}}"#);
        file(&header, bytemuck::bytes_of(&[0.6_f32, 0.8]))
    }

    fn lists() -> Nearest {
        let mut lists = Nearest::default();
        lists.push([]);
        lists.push([Neighbor { row: Row(0), similarity: 0.5 }]);
        lists
    }

    #[test]
    fn the_first_formats_still_open() {
        assert_eq!(Vectors::from_bytes(&vectors_file(1)).unwrap(), Vectors::new(2, vec![0.6, 0.8]));
        let header = r#"{"__metadata__":{"citecast neighbours":"1"},
            "counts":{"dtype":"U32","shape":[2],"data_offsets":[0,8]},
            "rows":{"dtype":"U32","shape":[1],"data_offsets":[8,12]},
            "similarities":{"dtype":"F32","shape":[1],"data_offsets":[12,16]}}"#;
        let bytes = file(header, bytemuck::bytes_of(&[0, 1, 0, 0.5_f32.to_bits()]));
        assert_eq!(Nearest::from_bytes(&bytes).unwrap(), lists());
    }

    #[test]
    fn parts_come_back_as_written_and_join_in_order() {
        let (mut vectors, mut nearest) = (Vectors::with_capacity(2, 2), Nearest::default());
        assert_eq!(Vectors::from_bytes(&vectors.to_bytes()).unwrap(), vectors);
        assert_eq!(Nearest::from_bytes(&nearest.to_bytes()).unwrap(), nearest);
        for part in [[1.0, 0.0], [0.0, 1.0]] {
            vectors.append(Vectors::from_bytes(&Vectors::new(2, part.into()).to_bytes()).unwrap()).unwrap();
            nearest.append(Nearest::from_bytes(&lists().to_bytes()).unwrap());
        }
        assert_eq!(vectors.values(), [1.0, 0.0, 0.0, 1.0]);
        assert_eq!((nearest.len(), nearest.of(Row(2)), nearest.of(Row(3))), (4, &[][..], lists().of(Row(1))));
        assert!(matches!(vectors.append(Vectors::new(1, vec![1.0])), Err(Error::Dimensions { .. })));
    }

    #[test]
    fn newer_cut_and_foreign_files_are_refused() {
        assert!(matches!(Vectors::from_bytes(&vectors_file(2)), Err(Error::Newer { found: 2, .. })));
        let whole = vectors_file(1);
        assert!(
            (0..whole.len())
                .all(|len| matches!(Vectors::from_bytes(&whole[..len]), Err(Error::Damaged { .. })))
        );
        assert!(matches!(Nearest::from_bytes(&whole), Err(Error::Damaged { .. })));
    }
}
