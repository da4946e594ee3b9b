//! A network's matrices in a safetensors file.

use half::f16;
use safetensors::{Dtype, SafeTensors};

pub(super) const VERSION_KEY: &str = "chessland.format";

pub(super) struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub(super) fn decode(bytes: &'a [u8], newest: u32) -> Result<Self, String> {
        let damaged = |error| format!("not a whole safetensors file ({error})");
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let version = header.metadata().as_ref().and_then(|metadata| metadata.get(VERSION_KEY)?.parse().ok());
        crate::table::check_version(version.ok_or("not a network that `chessland train` wrote")?, newest)?;
        SafeTensors::deserialize(bytes).map(Self).map_err(damaged)
    }

    /// The number of columns of a matrix, if it is there.
    pub(super) fn columns(&self, name: &str) -> Option<usize> {
        self.0.tensor(name).ok()?.shape().get(1).copied()
    }

    /// A matrix of half-precision numbers, row by row.
    pub(super) fn floats(&self, name: &str, shape: [usize; 2]) -> Result<Vec<f32>, String> {
        let (pairs, _) = self.bytes(name, Dtype::F16, shape)?.as_chunks();
        let values: Vec<f32> = pairs.iter().map(|&pair| f16::from_le_bytes(pair).to_f32()).collect();
        if values.iter().all(|value| value.is_finite()) { Ok(values) } else { Err(format!("{name} is not finite")) }
    }

    /// A matrix of small whole numbers, row by row.
    pub(super) fn integers(&self, name: &str, shape: [usize; 2]) -> Result<Vec<i32>, String> {
        Ok(self.bytes(name, Dtype::I8, shape)?.iter().map(|byte| byte.cast_signed().into()).collect())
    }

    fn bytes(&self, name: &str, kind: Dtype, shape: [usize; 2]) -> Result<&'a [u8], String> {
        let tensor = self.0.tensor(name).ok().filter(|tensor| tensor.dtype() == kind && tensor.shape() == shape);
        let [rows, columns] = shape;
        tensor.map(|tensor| tensor.data()).ok_or_else(|| format!("it has no {rows} x {columns} {kind} matrix {name:?}"))
    }
}
