//! KTX2 images, plain and in Basis Universal.

use fastrand::Rng;
use heliodon::{
    ColorSpace, TexelFormat, Texture,
    ash::vk::Format,
    import::{Cause, decode_texture},
};
use image::ImageFormat;
use serde_json::json;

use crate::file::*;

const ORANGE: [u8; 4] = [255, 129, 1, 255];
/// In the Khronos Data Format specification.
const UASTC_MODEL: u32 = 166;

/// A square picture. With no `format` it is UASTC.
fn ktx2(side: u32, format: Format, levels: &[Vec<u8>]) -> Vec<u8> {
    let descriptor =
        [44, 0, 40 << 16 | 2, UASTC_MODEL | 1 << 8 | 2 << 16, 0x0303, 16, 0, 127 << 16, 0, 0, !0];
    let (count, after_index) = (levels.len() as u32, 80 + 24 * levels.len() as u32);
    let mut words =
        vec![format.as_raw() as u32, 1, side, side, 0, 0, 1, count, 0, after_index, 44, 0, 0, 0, 0, 0, 0];
    let mut offset = after_index + 44;
    for len in levels.iter().map(|level| level.len() as u32) {
        words.extend([offset, 0, len, 0, len, 0]);
        offset += len;
    }
    words.extend(descriptor);
    [b"\xabKTX 20\xbb\r\n\x1a\n", bytemuck::cast_slice(&words), &levels.concat()].concat()
}

/// An orange picture, 8 texels a side, in blocks of UASTC's mode for one colour.
fn basis(levels: usize) -> Vec<u8> {
    let block = (0b10111 | u128::from(u32::from_le_bytes(ORANGE)) << 5).to_le_bytes();
    ktx2(8, Format::UNDEFINED, &[4, 1, 1, 1].map(|blocks| block.repeat(blocks))[..levels])
}

fn decode(encoded: &[u8]) -> Result<Texture, Cause> {
    decode_texture(encoded, ColorSpace::Srgb)
}

#[test]
fn basis_stays_compressed_unless_it_needs_mipmaps() {
    for (levels, format) in [(4, TexelFormat::Bc7), (1, TexelFormat::Rgba8)] {
        let texture = decode(&basis(levels)).unwrap();
        assert_eq!((texture.format(), &texture.texels()[..]), (format, &[ORANGE; 64][..]));
    }
}

#[test]
fn a_texture_prefers_its_basis_image_to_the_fallback_unless_it_is_lost() {
    let mut file = File::triangle();
    file.texture(&picture(1, 1, [0; 3], ImageFormat::Png));
    let view = file.view(&basis(4));
    let image = file.push("images", json!({"bufferView": view, "mimeType": "image/ktx2"}));
    file.json["textures"][0]["extensions"] = json!({"KHR_texture_basisu": {"source": image}});
    file.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    file.paint(json!({"emissiveTexture": {"index": 0}}));
    let shown = |file: &File| {
        let Loaded { scene, model } = file.load();
        (Vec::from_iter(scene.textures().map(|(_, texture)| texture.texels()[0])), model.warnings().len())
    };
    assert_eq!(shown(&file), (vec![ORANGE], 0));
    file.json["images"][image] = json!({"uri": "lost.ktx2"});
    assert_eq!(shown(&file), (vec![[0, 0, 0, 255]], 1));
}

#[test]
fn blocks_and_floats_are_kept_as_they_are() {
    // Both ends are pure red, and the first four texels are black.
    let bc1 = decode(&ktx2(4, Format::BC1_RGB_SRGB_BLOCK, &[vec![0, 0xf8, 0, 0xf8, 255, 0, 0, 0]])).unwrap();
    assert_eq!((bc1.format(), bc1.texels()[15]), (TexelFormat::Bc1Opaque, [255, 0, 0, 255]));
    assert_eq!(bc1.texels()[0], [0, 0, 0, 255]);
    let halves = [0x4400u16, 0x3800, 0, 0x3c00].map(u16::to_le_bytes).concat();
    let float = decode(&ktx2(1, Format::R16G16B16A16_SFLOAT, &[halves])).unwrap();
    assert_eq!((float.color_space(), float.texels()[0]), (ColorSpace::Linear, [255, 128, 0, 255]));
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let cause = decode(&ktx2(4, Format::ETC2_R8G8B8_SRGB_BLOCK, &[vec![0; 8]])).unwrap_err();
    assert!(matches!(&cause, Cause::Unsupported(why) if why.contains("ETC2")), "{cause}");
}

#[test]
fn damaged_images_never_panic() {
    let sound = [basis(4), basis(1), ktx2(4, Format::BC7_SRGB_BLOCK, &vec![vec![64; 16]; 3])];
    let is_read = |(seed, image): &(u64, &Vec<u8>)| {
        let (mut random, mut image) = (Rng::with_seed(*seed), image.to_vec());
        for _ in 0..random.usize(1..4) {
            *random.choice(&mut image).unwrap() = random.u8(..) >> random.u8(..8);
        }
        std::panic::catch_unwind(|| decode(&image).is_ok()).unwrap_or_else(|_| panic!("seed {seed} panicked"))
    };
    let read = (0..6000).zip(sound.iter().cycle()).filter(is_read).count();
    assert!((600..5400).contains(&read), "{read} were read: the damage is lopsided");
}
