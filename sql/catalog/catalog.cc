#include "sql/catalog/catalog.h"

#include "base/codec.h"
#include "sql/limits.h"

namespace ikada::sql {

void Catalog::begin_statement(bool may_assume) {
  may_assume_ = may_assume;
  image_chosen_ = false;
}

const CatalogImage& Catalog::image() {
  if (image_chosen_) return *image_;
  Reader& reader = transaction_.reader();
  if (!image_) image_ = database_.newest_image;
  if (image_ && may_assume_ && !reader.has_read()) {
    reader.assume_schema(image_->version);
  } else {
    // A load may itself move the reader to a newer snapshot.
    while (!image_ || image_->version != reader.schema_version()) load_image();
  }
  image_chosen_ = true;
  return *image_;
}

void Catalog::load_image() {
  Reader& reader = transaction_.reader();
  auto image = std::make_shared<CatalogImage>(CatalogImage{reader.schema_version()});
  KeySpan rest = span_of(KeyRange::with_prefix(transaction_.keys().name("")));
  while (!rest.empty()) {
    for (const KeyValue& row : reader.next_page(rest, UINT32_MAX).rows) {
      const std::optional<Relation> relation = decode<Relation>(row.value);
      if (!relation) throw Error(state::kDataCorrupted, "an entry of the catalog cannot be read");
      image->entries[relation->name] = {std::make_shared<Relation>(*relation), row.version};
    }
  }
  if (image->version != reader.schema_version()) return;
  image_ = std::move(image);
  std::shared_ptr<const CatalogImage>& newest = database_.newest_image;
  if (!newest || newest->version < image_->version) newest = image_;
}

RelationPtr Catalog::find(std::string_view name) {
  if (const auto changed = changes_.find(name); changed != changes_.end()) return changed->second;
  const auto& entries = image().entries;
  const auto found = entries.find(name);
  CatalogImage::Entry entry = found == entries.end() ? CatalogImage::Entry{} : found->second;
  transaction_.reader().read_set().note_name(transaction_.keys().name(name), entry.version);
  return std::move(entry.relation);
}

std::vector<RelationPtr> Catalog::all() {
  auto by_name = changes_;
  for (const auto& [name, entry] : image().entries) by_name.emplace(name, entry.relation);
  transaction_.reader().read_set().note_name(transaction_.keys().schema(), image().version);
  std::vector<RelationPtr> relations;
  for (const auto& [name, relation] : by_name) {
    if (relation) relations.push_back(relation);
  }
  return relations;
}

void Catalog::put(Relation relation) {
  const RelationPtr shared = std::make_shared<Relation>(std::move(relation));
  change(shared->name, shared);
}

void Catalog::change(const std::string& name, RelationPtr relation) {
  const Keys& keys = transaction_.keys();
  Content definition = relation ? Content(encode(*relation)) : std::nullopt;
  if (definition) limit_bytes(definition->size(), kMaxValueBytes, "the definition");
  transaction_.set(keys.name(name), std::move(definition));
  transaction_.set(keys.schema(), std::string(kAlive));
  changes_[name] = std::move(relation);
}

}  // namespace ikada::sql
