//! Joins batches, and flags into bitmaps. Arrow's own `concat` is built unoptimised, since it is made for every type there is.

use std::sync::Arc;

use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, ListArray, MapArray, RecordBatch, StructArray,
    builder::{GenericByteBuilder, PrimitiveBuilder},
    cast::AsArray,
    types::{
        BinaryType, ByteArrayType, Float32Type, Float64Type, Int16Type, Int32Type, Int64Type, UInt64Type, Utf8Type,
    },
};
use arrow_buffer::{BooleanBuffer, NullBuffer, OffsetBuffer};
use arrow_schema::{ArrowError, DataType, SchemaRef};

pub fn concat(schema: &SchemaRef, batches: &[RecordBatch]) -> Result<RecordBatch, ArrowError> {
    if batches.is_empty() {
        return Ok(RecordBatch::new_empty(schema.clone()));
    }
    let column = |index: usize| join(&batches.iter().map(|batch| batch.column(index).clone()).collect::<Vec<_>>());
    RecordBatch::try_new(schema.clone(), (0..schema.fields().len()).map(column).collect::<Result<_, _>>()?)
}

fn join(parts: &[ArrayRef]) -> Result<ArrayRef, ArrowError> {
    let has_nulls = parts.iter().any(|part| part.null_count() > 0);
    Ok(match parts[0].data_type() {
        DataType::Int16 => numbers::<Int16Type>(parts),
        DataType::Int32 => numbers::<Int32Type>(parts),
        DataType::Int64 => numbers::<Int64Type>(parts),
        DataType::UInt64 => numbers::<UInt64Type>(parts),
        DataType::Float32 => numbers::<Float32Type>(parts),
        DataType::Float64 => numbers::<Float64Type>(parts),
        DataType::Utf8 => bytes::<Utf8Type>(parts)?,
        DataType::Binary => bytes::<BinaryType>(parts)?,
        DataType::List(field) if !has_nulls => {
            let lists = parts.iter().map(|part| part.as_list::<i32>());
            let (offsets, items) = nested(lists.map(|list| (list.offsets(), list.values().as_ref())))?;
            Arc::new(ListArray::try_new(field.clone(), offsets, items, None)?)
        }
        DataType::Map(field, is_sorted) if !has_nulls => {
            let maps = parts.iter().map(|part| part.as_map());
            let (offsets, entries) = nested(maps.map(|map| (map.offsets(), map.entries() as &dyn Array)))?;
            Arc::new(MapArray::try_new(field.clone(), offsets, entries.as_struct().clone(), None, *is_sorted)?)
        }
        DataType::Struct(fields) if !has_nulls => {
            let field =
                |index| join(&parts.iter().map(|part| part.as_struct().column(index).clone()).collect::<Vec<_>>());
            Arc::new(StructArray::try_new(
                fields.clone(),
                (0..fields.len()).map(field).collect::<Result<_, _>>()?,
                None,
            )?)
        }
        _ => arrow_select::concat::concat(&parts.iter().map(AsRef::as_ref).collect::<Vec<_>>())?,
    })
}

fn numbers<T: ArrowPrimitiveType>(parts: &[ArrayRef]) -> ArrayRef {
    let mut all = PrimitiveBuilder::<T>::with_capacity(parts.iter().map(|part| part.len()).sum());
    parts.iter().for_each(|part| all.append_array(part.as_primitive()));
    Arc::new(all.finish())
}

fn bytes<T: ByteArrayType>(parts: &[ArrayRef]) -> Result<ArrayRef, ArrowError> {
    let size = parts.iter().map(|part| part.as_bytes::<T>().value_data().len()).sum();
    let mut all = GenericByteBuilder::<T>::with_capacity(parts.iter().map(|part| part.len()).sum(), size);
    parts.iter().try_for_each(|part| all.append_array(part.as_bytes()))?;
    Ok(Arc::new(all.finish()))
}

/// Joins lists, each given by its offsets and its items.
fn nested<'a>(
    lists: impl Iterator<Item = (&'a OffsetBuffer<i32>, &'a dyn Array)> + Clone,
) -> Result<(OffsetBuffer<i32>, ArrayRef), ArrowError> {
    let used = |(offsets, items): (&OffsetBuffer<i32>, &dyn Array)| {
        items.slice(offsets[0] as usize, (offsets[offsets.len() - 1] - offsets[0]) as usize)
    };
    let items = join(&lists.clone().map(used).collect::<Vec<_>>())?;
    Ok((OffsetBuffer::from_lengths(lists.flat_map(|(offsets, _)| offsets.lengths())), items))
}

/// Arrow's bitmap for values that are null where a flag is set.
pub fn validity(nulls: &[bool]) -> NullBuffer {
    // The product gathers the lowest bit of each byte into the highest byte.
    let byte = |flags: &[u8; 8]| !(u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    let (groups, tail) = bytemuck::cast_slice::<bool, u8>(nulls).as_chunks();
    let last = std::array::from_fn(|index| tail.get(index).copied().unwrap_or(0));
    let bytes: Vec<u8> = groups.iter().map(byte).chain([byte(&last)]).collect();
    NullBuffer::new(BooleanBuffer::new(bytes.into(), 0, nulls.len()))
}
