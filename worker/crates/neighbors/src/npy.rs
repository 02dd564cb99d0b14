//! NumPy's `.npy` files, for working with vectors and neighbours in other tools.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use citecast_corpus::Matrix;
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

use crate::{Error, Nearest, Vectors};

impl Vectors {
    /// Reads a matrix of floats of any width, byte order and layout, and scales its rows to unit length.
    pub fn read_npy(path: &Path) -> Result<Self, Error> {
        read(path).map_err(|cause| Error::Npy { path: path.into(), cause })
    }

    /// `[rows, dim]` in float32.
    pub fn write_npy(&self, out: impl Write) -> io::Result<()> {
        write(out, [self.len(), self.dim()], self.values().iter().copied())
    }
}

impl Nearest {
    /// `[rows, k]` in int32: row numbers, most similar first, then -1 where there are fewer than `k`.
    pub fn write_npy(&self, out: impl Write, k: usize) -> io::Result<()> {
        let padded =
            self.lists().flat_map(|list| (0..k).map(|at| list.get(at).map_or(-1, |near| near.row.0 as i32)));
        write(out, [self.len(), k], padded)
    }
}

fn read(path: &Path) -> Result<Vectors, String> {
    let mut matrix = Matrix::from_npy(File::open(path).map_err(|cause| cause.to_string())?)?;
    matrix.unit_rows().try_for_each(|row| row.map(drop))?;
    Ok(Vectors::new(matrix.columns, matrix.values))
}

fn write<T: AutoSerialize>(
    out: impl Write,
    shape: [usize; 2],
    values: impl Iterator<Item = T>,
) -> io::Result<()> {
    let options = WriteOptions::new().default_dtype().shape(&shape.map(|size| size as u64));
    let mut writer = options.writer(BufWriter::new(out)).begin_nd()?;
    writer.extend(values)?;
    writer.finish()
}

#[cfg(test)]
mod tests {
    use citecast_corpus::Row;
    use npyz::{NpyFile, half::f16};

    use super::*;
    use crate::Neighbor;

    fn read_bytes(bytes: &[u8]) -> Result<Vectors, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        Vectors::read_npy(file.path()).map_err(|error| error.to_string())
    }

    fn npy(descr: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
        let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
        [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
    }

    #[test]
    fn every_way_numpy_saves_a_float_matrix_reads_the_same() {
        let expected = Vectors::new(2, vec![0.6, 0.8, 0.0, 1.0, 1.0, 0.0]);
        let rows = [3.0_f32, 4.0, 0.0, 2.0, 0.5, 0.0];
        let columns = [3.0_f32, 0.0, 0.5, 4.0, 2.0, 0.0];
        let mut written = Vec::new();
        expected.write_npy(&mut written).unwrap();
        for file in [
            written,
            npy("<f4", "True", "(3, 2)", columns.map(f32::to_le_bytes).as_flattened()),
            npy(">f8", "False", "(3, 2)", rows.map(|value| f64::from(value).to_be_bytes()).as_flattened()),
            npy(
                "<f2",
                "False",
                "(3, 2)",
                rows.map(|value| f16::from_f32(value).to_le_bytes()).as_flattened(),
            ),
        ] {
            assert_eq!(read_bytes(&file).unwrap(), expected);
        }
    }

    #[test]
    fn a_bad_file_is_refused_with_its_cause() {
        let floats = |values: [f32; 2]| values.map(f32::to_le_bytes).concat();
        for (file, cause) in [
            (b"0.1,0.2\n".to_vec(), "not a .npy file"),
            (npy("<f4", "False", "(2,)", &floats([1.0, 1.0])), "its shape is [2]"),
            (npy("<i4", "False", "(1, 2)", &[1; 8]), "not floats"),
            (npy("<f4", "False", "(90000000000, 2)", &floats([1.0, 1.0])), "ends before"),
            (npy("<f4", "False", "(2, 1)", &floats([1.0, 0.0])), "row 1 "),
            (npy("<f4", "False", "(1, 2)", &floats([1.0, f32::NAN])), "row 0 "),
        ] {
            let message = read_bytes(&file).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn short_lists_are_padded_with_minus_one() {
        let mut nearest = Nearest::default();
        nearest.push([]);
        nearest.push([Neighbor { row: Row(0), similarity: 0.5 }]);
        let mut bytes = Vec::new();
        nearest.write_npy(&mut bytes, 2).unwrap();
        let file = NpyFile::new(&bytes[..]).unwrap();
        assert_eq!(file.shape(), [2, 2]);
        assert_eq!(file.into_vec::<i32>().unwrap(), [-1, -1, 0, -1]);
    }
}
