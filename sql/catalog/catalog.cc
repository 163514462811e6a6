#include "sql/catalog/catalog.h"

#include "base/codec.h"
#include "sql/limits.h"

namespace ikada::sql {
namespace {

// One that has not changed keeps its address, and so the plans that use it.
CatalogImage::Entry entry_for(std::string_view name, const KeyValue& row,
                              const CatalogImage* other) {
  if (other != nullptr) {
    const auto known = other->entries.find(name);
    if (known != other->entries.end() && known->second.version == row.version) return known->second;
  }
  std::optional<Relation> relation = decode<Relation>(row.value);
  if (!relation) throw Error(state::kDataCorrupted, "an entry of the catalog cannot be read");
  return {std::make_shared<Relation>(std::move(*relation)), row.version};
}

}  // namespace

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
  const std::string prefix = transaction_.keys().name("");
  KeySpan rest = span_of(KeyRange::with_prefix(prefix));
  while (!rest.empty()) {
    const Page page = reader.first_page(rest, UINT32_MAX);
    page.advance(rest);
    for (const KeyValue& row : page.rows) {
      std::string name = row.key.substr(prefix.size());
      CatalogImage::Entry entry = entry_for(name, row, image_.get());
      image->entries.emplace_hint(image->entries.end(), std::move(name), std::move(entry));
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
  std::vector<RelationPtr> relations;
  for (const auto& [name, entry] : image().entries) {
    if (!changes_.contains(name)) relations.push_back(entry.relation);
  }
  for (const auto& [name, relation] : changes_) {
    if (relation) relations.push_back(relation);
  }
  transaction_.reader().read_set().note_name(transaction_.keys().schema(), image().version);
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
