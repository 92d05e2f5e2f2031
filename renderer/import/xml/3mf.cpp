// The 3D Manufacturing Format, with its extensions for materials and production.
#include <fmt/format.h>

#include <memory>

#include "common/error.h"
#include "renderer/import/building/nodes.h"
#include "renderer/import/json.h"
#include "renderer/import/mesh_files/surfaces.h"
#include "renderer/import/named_files.h"
#include "renderer/import/names.h"
#include "renderer/import/xml/3mf_slicers.h"
#include "renderer/import/xml/3mf_surfaces.h"

namespace offstage::import {
namespace {

using pugi::xml_node;
using three_mf::ObjectSettings;

xml_node child_of(xml_node parent, std::string_view name) {
  return parent.find_child([&](xml_node child) { return xml::is(child, name); });
}

std::string entry_name(std::string_view path) { return normal_name("./" + percent_decode(path)); }

std::string_view entry(ZipFile& zip, const std::string& name) {
  const std::optional<std::string_view> bytes = zip.find(name);
  if (!bytes) throw Error(Reason::kInvalidAsset, fmt::format("the 3MF package lacks {}", quote(name)));
  return *bytes;
}

std::string root_model(Context& context, ZipFile& zip) {
  if (zip.entries().contains("_rels/.rels")) {
    const xml::Document relationships(context, zip.inflate("_rels/.rels"), "Relationships");
    for (const xml_node link : relationships.root().children()) {
      if (xml::attribute(link, "Type").ends_with("/3dmodel")) return entry_name(xml::attribute(link, "Target"));
    }
  }
  return "3D/3dmodel.model";
}

glm::dmat4 transform_of(xml_node element) {
  glm::dmat4x3 columns(1);
  xml::read_numbers(element, xml::attribute(element, "transform"), {&columns[0][0], 12});
  return {columns};
}

// One of the package's model files.
struct Part {
  Part(Context& context, std::string text, TexturePool& pool, scene::Model& model)
      : document(context, std::move(text), "model"),
        surfaces(context, child_of(document.root(), "resources"), pool, model) {
    for (const xml_node object : child_of(document.root(), "resources").children()) {
      if (xml::is(object, "object")) objects[xml::whole(object, xml::attribute(object, "id"))] = object;
    }
  }

  xml::Document document;
  three_mf::Surfaces surfaces;
  std::map<uint32_t, xml_node> objects;
};

class PackageReader {
 public:
  PackageReader(Context& context, ZipFile& zip) : context_(context), zip_(zip) {}

  scene::Model read() && {
    Part& root = part(root_model(context_, zip_));
    model_.metres = xml::metres_in(xml::attribute(root.document.root(), "unit"));
    model_.upright = scene::kYUpFromZUp;
    std::map<uint32_t, ObjectSettings> settings = three_mf::read_slicer_settings(context_, zip_);
    for (const xml_node item : child_of(root.document.root(), "build").children()) {
      if (xml::is(item, "item"))
        place(item, root, std::nullopt, settings[xml::whole(item, xml::attribute(item, "objectid"))], 0);
    }
    finish_model(model_);
    return std::move(model_);
  }

 private:
  Part& part(const std::string& name) {
    std::unique_ptr<Part>& known = parts_[name];
    if (known) return *known;
    std::string text = zip_.entries().contains(name) ? zip_.inflate(name) : std::string(entry(zip_, name));
    within(name, [&] { known = std::make_unique<Part>(context_, std::move(text), pool_, model_); });
    return *known;
  }

  bool is_printed(const three_mf::PartSettings& settings) {
    if (!settings.printed)
      context_.warn([&] { return fmt::format("{} only steers the slicer, and is left out", quote(settings.name)); });
    return settings.printed;
  }

  // `user` is an item or a component.
  void place(xml_node user, Part& from, std::optional<uint32_t> parent, const ObjectSettings& settings,
             std::size_t depth) {
    context_.check_depth(depth);
    const std::string_view path = xml::attribute(user, "path");
    Part& owner = path.empty() ? from : part(entry_name(path));
    const uint32_t id = xml::whole(user, xml::attribute(user, "objectid"));
    if (!owner.objects.contains(id))
      throw Error(Reason::kInvalidAsset, fmt::format("the object {} is used, but the file lacks it", id));
    const xml_node object = owner.objects.at(id);

    const glm::vec4 color = settings.color.value_or(plain_material().base_color);
    const auto [mesh, added] = meshes_.try_emplace({object, owner.surfaces.material_of(color)});
    if (added) mesh->second = read_mesh(object, owner.surfaces, settings);
    const uint32_t node =
        add_node(context_, model_, parent,
                 {.name = settings.name.empty() ? std::string(xml::attribute(object, "name")) : settings.name,
                  .matrix = transform_of(user),
                  .mesh = mesh->second});
    for (const xml_node component : child_of(object, "components").children()) {
      if (!xml::is(component, "component")) continue;
      const auto own = settings.components.find(xml::whole(component, xml::attribute(component, "objectid")));
      const ObjectSettings inner{own != settings.components.end() ? own->second
                                                                  : three_mf::PartSettings{.color = settings.color}};
      if (is_printed(inner)) place(component, owner, node, inner, depth + 1);
    }
  }

  std::optional<uint32_t> read_mesh(xml_node object, three_mf::Surfaces& surfaces, const ObjectSettings& settings) {
    const xml_node mesh = child_of(object, "mesh");
    if (!child_of(mesh, "beamlattice").empty()) context_.warn([] { return "beam lattices are left out"; });
    MeshBuilder builder(context_);
    for (const xml_node vertex : child_of(mesh, "vertices").children()) {
      const auto along = [&](const char* axis) { return xml::number(vertex, vertex.attribute(axis).value()); };
      builder.add_point({along("x"), along("y"), along("z")});
    }
    uint32_t number = 0;
    for (const xml_node triangle : child_of(mesh, "triangles").children()) {
      const auto volume = settings.volumes.lower_bound(number++);
      const three_mf::PartSettings& own = volume != settings.volumes.end() ? volume->second : settings;
      if (!is_printed(own)) continue;
      const auto whole = [](xml_node element, const char* name) {
        return xml::whole(element, element.attribute(name).value());
      };
      std::array corners{Corner{whole(triangle, "v1")}, Corner{whole(triangle, "v2")}, Corner{whole(triangle, "v3")}};

      std::optional<uint32_t> material;
      const bool has_places = !triangle.attribute("p1").empty();
      const xml_node grouped = has_places && !triangle.attribute("pid").empty() ? triangle : object;
      if (!grouped.attribute("pid").empty()) {
        const uint32_t first = has_places ? whole(triangle, "p1") : object.attribute("pindex").as_uint();
        material = surfaces.paint(
            whole(grouped, "pid"),
            {first, triangle.attribute("p2").as_uint(first), triangle.attribute("p3").as_uint(first)}, corners);
      }
      if (!triangle.attribute("paint_color").empty() || !triangle.attribute("slic3rpe:mmu_segmentation").empty()) {
        context_.warn([] { return "colours that were painted in the slicer are ignored"; });
      }
      builder.add_face(material ? *material : surfaces.material_of(own.color.value_or(plain_material().base_color)),
                       corners);
    }
    return std::move(builder).finish(model_);
  }

  Context& context_;
  ZipFile& zip_;
  scene::Model model_;
  TexturePool pool_{context_, model_};
  std::map<std::string, std::unique_ptr<Part>> parts_;
  std::map<std::pair<xml_node, uint32_t>, std::optional<uint32_t>> meshes_;  // By object and filament.
};

}  // namespace

scene::Model read_3mf(Context& context, std::string_view /*name*/, std::string_view bytes) {
  ZipFile zip(context, bytes);
  return context.inside([&](const std::string& file) { return zip.find(file); },
                        [&] { return PackageReader(context, zip).read(); });
}

}  // namespace offstage::import
