#include "interp/races/shared_shadow.hpp"

#include <algorithm>

#include "interp/machine/machine.hpp"

namespace warpsmith::interp {

// Checks one access, word by word.
class SharedShadow::Visit {
 public:
  Visit(Cluster& cluster, const Access& access, bool changes)
      : cluster_(cluster),
        access_(access),
        clocks_(cluster.warp_at(access.site).clocks),
        changes_(changes),
        own_{access.epoch,
             access.site.step,
             static_cast<std::uint8_t>(access.site.block),
             static_cast<std::uint8_t>(access.site.warp),
             access.site.wave_lane,
             0,
             access.use != Use::read,
             access.strength != Strength::weak,
             false} {
    const Agent agent = agent_of(access.epoch.actor);
    reads_through_proxy_ = !own_.is_write && (agent == Agent::product ||
                                              agent == Agent::bulk_read || agent == Agent::load);
  }

  void visit(Word& word, std::uint8_t bytes) {
    own_.bytes = bytes & 0xFU;
    own_.is_twin = false;
    bool is_merged = false;
    bool has_spent = false;
    for (Record& record : word.records) {
      const bool conflicts = (record.bytes & bytes) != 0 && (record.is_write || own_.is_write) &&
                             !(record.is_strong && own_.is_strong);
      if (conflicts) {
        compare(word, record);
      } else if (is_alike(record)) {
        is_merged |= supersede(record);
      }
      has_spent |= record.bytes == 0 || record.epoch.lanes == 0;
    }
    if (has_spent) {
      std::erase_if(word.records, [](const Record& record) {
        return record.bytes == 0 || record.epoch.lanes == 0;
      });
    }
    if (!is_merged) {
      word.records.push_back(own_);
    }
    word.written |= own_.is_write ? bytes : 0;
  }

 private:
  bool is_alike(const Record& record) const {
    return record.epoch.actor == own_.epoch.actor && record.bytes == own_.bytes &&
           record.is_write == own_.is_write && record.is_strong == own_.is_strong;
  }

  // A lane's later access replaces its earlier one. Returns whether the record now covers the
  // current access.
  bool supersede(Record& record) const {
    if (record.epoch.lanes == own_.epoch.lanes) {
      const bool is_twin = record.is_twin;
      record = own_;
      record.is_twin = is_twin;
      return true;
    }
    if (record.epoch.time == own_.epoch.time && record.step == own_.step) {
      record.epoch.lanes |= own_.epoch.lanes;
      return true;
    }
    record.epoch.lanes &= ~own_.epoch.lanes;
    return false;
  }

  // Neighbouring words usually have the same history, so the last answer is cached.
  bool has_seen(const Epoch& epoch) {
    if (epoch.actor != last_seen_.actor || epoch.time != last_seen_.time ||
        epoch.lanes != last_seen_.lanes) {
      if (!clocks_.have_seen(access_.site.lanes, epoch)) {
        return false;
      }
      last_seen_ = epoch;
    }
    return true;
  }

  // Compilers make several threads store the same value, and then let each read it back.
  bool is_harmless(const Word& word, Record& record) {
    const Agent agent = agent_of(own_.epoch.actor);
    const Agent other = agent_of(record.epoch.actor);
    if (own_.is_write) {
      const bool is_idle = !changes_ && (word.written & own_.bytes) == own_.bytes &&
                           agent == other && agent != Agent::load;
      own_.is_twin = own_.is_twin || (is_idle && record.is_write);
      record.is_twin = record.is_twin || (is_idle && record.is_write);
      return is_idle;
    }
    return record.is_twin && std::ranges::any_of(word.records, [&](const Record& twin) {
             return twin.is_twin && (twin.bytes & record.bytes) == record.bytes &&
                    has_seen(twin.epoch);
           });
  }

  void compare(const Word& word, Record& record) {
    const Agent agent = agent_of(record.epoch.actor);
    const bool is_ordered =
        (agent == Agent::lds_write && record.warp == own_.warp) || has_seen(record.epoch);
    if (!is_ordered && is_harmless(word, record)) {
      return;
    }
    const bool lacks_fence =
        is_ordered && reads_through_proxy_ && agent == Agent::thread &&
        !clocks_.have_seen(access_.site.lanes, record.epoch, Mark::proxy_fence);
    if (!is_ordered || lacks_fence) {
      const LaneMask others =
          record.epoch.lanes & ~(record.epoch.actor == own_.epoch.actor ? own_.epoch.lanes : 0);
      const Site site = {record.step, record.block, record.warp,
                         others != 0 ? others : record.epoch.lanes, record.wave_lane};
      report_conflict(cluster_, access_,
                      {whereabouts(cluster_, site), agent, record.is_write, lacks_fence});
    }
    // Any later access that races with this record also races with the weak write that follows it,
    // so the record can be dropped.
    if (own_.is_write && !own_.is_strong) {
      record.bytes &= static_cast<std::uint8_t>(~own_.bytes);
    }
  }

  Cluster& cluster_;
  const Access& access_;
  const WarpClocks& clocks_;
  bool changes_;
  bool reads_through_proxy_ = false;
  Record own_;
  Epoch last_seen_;
};

bool SharedShadow::check(Cluster& cluster, const Access& access, std::uint32_t offset,
                         bool changes) {
  Visit visit(cluster, access, changes);
  bool was_written = false;
  for_each_word(offset, access.size, [&](std::uint64_t index, std::uint8_t bytes) {
    was_written |= (words_[index].written & bytes) != 0;
    visit.visit(words_[index], bytes);
  });
  return was_written;
}

}  // namespace warpsmith::interp
