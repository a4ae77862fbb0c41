#include "interp/races/global_shadow.hpp"

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

GlobalShadow::Page& GlobalShadow::page_of(std::uint64_t word) {
  if (last_page_ == nullptr || word / words_in_page != last_number_) {
    last_number_ = word / words_in_page;
    last_page_ = &pages_[last_number_];
  }
  return *last_page_;
}

GlobalShadow::Record& GlobalShadow::record_in(std::unique_ptr<Records>& records,
                                              std::uint64_t word) {
  if (records == nullptr) {
    records = std::make_unique<Records>();
    bytes_ += sizeof(Records);
  }
  return (*records)[word % words_in_page];
}

void GlobalShadow::compare(Cluster& cluster, const Access& access, const Record& own,
                           const Record& earlier, bool is_write) {
  if ((earlier.bytes & own.bytes) == 0 || earlier.block == own.block ||
      (earlier.is_strong != 0 && own.is_strong != 0)) {
    return;
  }
  const Program& program = cluster.program;
  const Epoch epoch = {actor(earlier.block, earlier.agent, earlier.thread / program.warp_threads),
                       earlier.time, program.lane_of(earlier.thread)};
  if (!cluster.warp_at(access.site).clocks.have_seen(access.site.lanes, epoch)) {
    report_conflict(cluster, access,
                    {{earlier.step, earlier.block, earlier.thread}, earlier.agent, is_write});
  }
}

void GlobalShadow::check(Cluster& cluster, const Access& access, bool changes) {
  const Whereabouts here = whereabouts(cluster, access.site);
  Record own = {static_cast<std::uint32_t>(here.block),
                access.epoch.time,
                here.step,
                static_cast<std::uint16_t>(here.thread),
                agent_of(access.epoch.actor),
                0,
                access.strength == Strength::device ? std::uint8_t{1} : std::uint8_t{0}};
  for_each_word(access.address, access.size, [&](std::uint64_t word, std::uint8_t bytes) {
    own.bytes = bytes & 0xFU;
    Page& page = page_of(word);
    const auto earlier = [&](const std::unique_ptr<Records>& records) {
      return records == nullptr ? Record{} : (*records)[word % words_in_page];
    };
    const Record write = earlier(page.writes);
    // Several blocks may store the same value, such as a flag.
    if (access.use != Use::write || changes) {
      compare(cluster, access, own, write, true);
    }
    if (access.use != Use::read) {
      compare(cluster, access, own, earlier(page.reads[0]), false);
      compare(cluster, access, own, earlier(page.reads[1]), false);
    }
    const Record first = earlier(page.reads[0]);
    const bool is_second = first.bytes != 0 && first.block != own.block;
    Record& kept =
        record_in(access.use == Use::read ? page.reads.at(is_second ? 1 : 0) : page.writes, word);
    const bool is_same_access = kept.block == own.block && kept.time == own.time &&
                                kept.thread == own.thread && kept.step == own.step;
    own.bytes = (own.bytes | (is_same_access ? kept.bytes : 0)) & 0xFU;
    kept = own;
  });
}

void GlobalShadow::forget(std::uint64_t address, std::uint64_t size) {
  for (std::uint64_t word = address / 4; word < (address + size + 3) / 4; ++word) {
    Page& page = page_of(word);
    for (Records* records : {page.writes.get(), page.reads[0].get(), page.reads[1].get()}) {
      if (records != nullptr) {
        (*records)[word % words_in_page] = {};
      }
    }
  }
}

}  // namespace warpsmith::interp
