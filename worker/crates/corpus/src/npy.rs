//! A matrix of floats from NumPy's `.npy` format.

use std::io::{self, BufReader, ErrorKind, Read};

use npyz::{NpyFile, Order, half::f16};

pub struct Matrix {
    pub columns: usize,
    /// Row by row.
    pub values: Vec<f32>,
}

impl Matrix {
    pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";

    /// Reads floats of any width, byte order and layout. An error is the cause, in words.
    pub fn from_npy(file: impl Read) -> Result<Self, String> {
        let npy = NpyFile::new(BufReader::with_capacity(1 << 20, file))
            .map_err(|cause| format!("it is not a .npy file ({cause}); save the matrix with numpy.save"))?;
        let (rows, columns) = match *npy.shape() {
            [rows, columns] if columns > 0 && rows.checked_mul(columns).is_some() => {
                (rows as usize, columns as usize)
            }
            _ => {
                return Err(format!(
                    "its shape is {:?}, not a matrix with a vector in each row",
                    npy.shape()
                ));
            }
        };
        let (order, dtype) = (npy.order(), npy.dtype().descr());
        let values: io::Result<Vec<f32>> = match dtype.trim_matches(['\'', '<', '>']) {
            "f2" => npy.into_vec::<f16>().map(|values| values.into_iter().map(f16::to_f32).collect()),
            "f4" => npy.into_vec(),
            "f8" => {
                npy.into_vec::<f64>().map(|values| values.into_iter().map(|value| value as f32).collect())
            }
            _ => return Err(format!("it holds {dtype}, not floats; convert it with .astype(\"float32\")")),
        };
        let mut values = values.map_err(|cause| match cause.kind() {
            ErrorKind::UnexpectedEof => format!("it ends before its {rows} rows do; write or copy it again"),
            _ => cause.to_string(),
        })?;
        if order == Order::Fortran {
            values = (0..values.len()).map(|at| values[at % columns * rows + at / columns]).collect();
        }
        Ok(Self { columns, values })
    }

    /// Scales each row to unit length. One that has no direction is an error, in words.
    pub fn unit_rows(&mut self) -> impl ExactSizeIterator<Item = Result<&[f32], String>> {
        self.values.chunks_exact_mut(self.columns).enumerate().map(|(place, row)| {
            let length = row.iter().map(|&value| f64::from(value).powi(2)).sum::<f64>().sqrt();
            if !length.is_normal() {
                return Err(format!("row {place} (counting from 0) is all zeros or not finite; mend it"));
            }
            row.iter_mut().for_each(|value| *value = (f64::from(*value) / length) as f32);
            Ok(&*row)
        })
    }
}
