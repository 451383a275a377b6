//! Where a pipeline fetches each attribute from.
//!
//! Binding 0 has sprites' instances or a mesh's vertices, 1 the attributes that a mesh lacks, and 2 its instances.

use ash::vk::{self, Format, VertexInputRate as Rate};

use crate::error::ensure;
use crate::gpu::device::convert;
use crate::shader::abi::Instance;
use crate::shader::{Attribute, Feed, Program, SPRITE_ELEMENTS, Scalar, bind_attributes};
use crate::types::{Element, ElementFormat, ElementType, MeshLayout, Reads, VertexFormat};
use crate::{Error, Result};

const DEFAULTS_BINDING: u32 = 1;
pub(crate) const INSTANCE_BINDING: u32 = 2;

/// What [`DEFAULTS_BINDING`] holds, for every vertex alike: opaque white, then two zero floats.
pub(crate) const DEFAULT_ATTRIBUTES: [u32; 4] = [u32::MAX, 0, 0, 0];

#[derive(Default)]
pub(crate) struct VertexInput {
    pub(super) bindings: Vec<vk::VertexInputBindingDescription>,
    pub(super) attributes: Vec<vk::VertexInputAttributeDescription>,
    pub(super) byte_attributes: u32,
}

impl VertexInput {
    pub(super) fn new(program: &Program, mesh: Option<&MeshLayout>) -> Result<Self> {
        mesh.map_or_else(|| Self::of_sprites(program), |mesh| Self::of_mesh(program, mesh))
    }

    fn of_sprites(program: &Program) -> Result<Self> {
        let attributes = &program.interface().attributes;
        for (attribute, feed) in attributes.iter().zip(bind_attributes(attributes, &SPRITE_ELEMENTS)) {
            if attribute.read && (feed == Feed::Missing || !attribute.is_float_vector()) {
                return Err(missing(
                    program,
                    attribute,
                    "a sprite (position, colour, texture coordinates)".into(),
                ));
            }
        }
        let mut input = Self::default();
        input.bind(0, size_of::<Instance>() as u32, Rate::INSTANCE);
        input.add(0, Format::R32G32B32A32_UINT, 0);
        input.add(0, Format::R32G32B32A32_UINT, 16);
        Ok(input)
    }

    fn of_mesh(program: &Program, MeshLayout { vertices, instances, .. }: &MeshLayout) -> Result<Self> {
        let (mut input, mut elements) = (Self::default(), Vec::new());
        let per_instance = instances.as_ref().unwrap_or(VertexFormat::empty());
        for (binding, format, rate) in
            [(0, vertices, Rate::VERTEX), (INSTANCE_BINDING, per_instance, Rate::INSTANCE)]
        {
            if format.stride() > 0 {
                input.bind(binding, format.stride(), rate);
            }
            elements.extend(format.elements().iter().map(|element| (binding, element)));
        }
        for Element { name, .. } in per_instance.elements().iter().filter(|element| !element.name.is_empty())
        {
            let is_new = vertices.elements().iter().all(|element| element.name != *name);
            ensure!(is_new, "both the vertices and the instances have an element named `{name}`");
        }
        // Portability devices may refuse a stride of 0, so it is used only where there can be a second instance.
        let defaults = if instances.is_some() { 0 } else { size_of_val(&DEFAULT_ATTRIBUTES) as u32 };
        input.bind(DEFAULTS_BINDING, defaults, Rate::INSTANCE);

        let attributes = &program.interface().attributes;
        let names =
            Vec::from_iter(elements.iter().map(|(_, element)| (element.name.as_str(), element.usage)));
        for (attribute, feed) in attributes.iter().zip(bind_attributes(attributes, &names)) {
            match feed {
                _ if !attribute.read => {}
                Feed::Element(index) => input.add_element(program, attribute, elements[index])?,
                Feed::White if attribute.is_float_vector() => {
                    input.add(DEFAULTS_BINDING, Format::R8G8B8A8_UNORM, 0)
                }
                Feed::Zero if attribute.is_float_vector() => {
                    input.add(DEFAULTS_BINDING, Format::R32G32_SFLOAT, 4)
                }
                _ if per_instance.stride() == 0 => {
                    return Err(missing(program, attribute, vertices.to_string()));
                }
                _ => {
                    return Err(missing(
                        program,
                        attribute,
                        format!("{vertices}, instanced in {per_instance},"),
                    ));
                }
            }
        }
        Ok(input)
    }

    fn add_element(
        &mut self,
        program: &Program,
        attribute: &Attribute,
        (binding, element): (u32, &Element),
    ) -> Result<()> {
        let wanted = match attribute.scalar {
            Scalar::Float => Reads::Floats,
            Scalar::Int => Reads::Ints,
            Scalar::Uint | Scalar::Bool => Reads::Uints,
        };
        let (shader, name, ty) = (program.name(), &attribute.name, attribute.ty());
        let fits = element.format.describe().is_some_and(|(.., reads)| reads == wanted)
            && element.columns == ty.columns;
        ensure!(fits, "shader {shader} reads `{name}` as a {ty}, which the element `{element}` cannot feed");
        let format = match element.format {
            ElementFormat::Plain(ty) => convert::element_format(ty),
            ElementFormat::Vulkan(format) => format,
        };
        for column in 0..u32::from(element.columns) {
            let is_bytes = element.format == ElementFormat::Plain(ElementType::UByte4);
            self.byte_attributes |= u32::from(is_bytes).unbounded_shl(self.attributes.len() as u32);
            self.add(binding, format, element.offset + column * element.format.size());
        }
        Ok(())
    }

    fn bind(&mut self, binding: u32, stride: u32, input_rate: Rate) {
        self.bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
    }

    fn add(&mut self, binding: u32, format: Format, offset: u32) {
        let location = self.attributes.len() as u32;
        self.attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset });
    }
}

fn missing(program: &Program, attribute: &Attribute, layout: String) -> Error {
    Error::MissingAttribute { shader: program.name().to_owned(), attribute: attribute.name.clone(), layout }
}
