//! What training either network needs.

use std::collections::HashMap;

use candle_core::{Device, Tensor, Var};
use candle_nn::{AdamW, Optimizer, ParamsAdamW};
use safetensors::{Dtype, tensor::TensorView};

use super::{Plan, TrainError};
use crate::learn::weights::VERSION_KEY;

/// A matrix of uniform values within `spread` of 0. candle's own generator cannot be seeded on the CPU.
pub(super) fn random_matrix(
    rows: usize,
    columns: usize,
    spread: f32,
    rng: &mut fastrand::Rng,
) -> candle_core::Result<Var> {
    let values = (0..rows * columns).map(|_| spread * (2.0 * rng.f32() - 1.0)).collect();
    Var::from_vec(values, (rows, columns), &Device::Cpu)
}

/// A batch of inputs that are 1 where listed and otherwise 0.
pub(super) fn one_hot<I: IntoIterator<Item = usize>>(
    width: usize,
    examples: impl ExactSizeIterator<Item = I>,
) -> candle_core::Result<Tensor> {
    let shape = (examples.len(), width);
    let mut values = vec![0f32; shape.0 * width];
    for (row, active) in values.chunks_exact_mut(width).zip(examples) {
        active.into_iter().for_each(|input| row[input] = 1.0);
    }
    Tensor::from_vec(values, shape, &Device::Cpu)
}

/// Minimises a loss over the plan's examples with AdamW. The rate rises to `peak`, holds, and falls to nothing.
pub(super) fn descend(
    weights: &[Var],
    plan: &Plan,
    (batch, peak): (usize, f64),
    mut loss: impl FnMut() -> candle_core::Result<Tensor>,
) -> Result<(), TrainError> {
    let settings = ParamsAdamW { beta2: 0.99, weight_decay: 0.02, ..ParamsAdamW::default() };
    let mut optimizer = AdamW::new(weights.to_vec(), settings)?;
    let steps = plan.examples.div_ceil(batch as u64);
    for step in 0..steps {
        let done = (step as f64 + 0.5) / steps as f64;
        optimizer.set_learning_rate(peak * (done / 0.02).min((1.0 - done) / 0.7).min(1.0));
        optimizer.backward_step(&loss()?)?;
        (plan.progress)(plan.examples.min((step + 1) * batch as u64));
    }
    Ok(())
}

/// Named matrices as a safetensors file, with each value made into the bytes of a `kind`.
pub(super) fn encode<const BYTES: usize>(
    matrices: impl IntoIterator<Item = (String, Var)>,
    version: u32,
    kind: Dtype,
    bytes_of: fn(f32) -> [u8; BYTES],
) -> Result<Vec<u8>, TrainError> {
    let failed = |error: safetensors::SafeTensorError| TrainError::Failed(error.to_string());
    let mut stored = Vec::new();
    for (name, matrix) in matrices {
        let bytes: Vec<u8> = matrix.flatten_all()?.to_vec1()?.into_iter().flat_map(bytes_of).collect();
        stored.push((name, matrix.dims().to_vec(), bytes));
    }
    let views = stored.iter().map(|(name, shape, bytes)| Ok((name, TensorView::new(kind, shape.clone(), bytes)?)));
    let metadata = HashMap::from([(VERSION_KEY.to_owned(), version.to_string())]);
    safetensors::serialize(views.collect::<Result<Vec<_>, _>>().map_err(failed)?, Some(metadata)).map_err(failed)
}
