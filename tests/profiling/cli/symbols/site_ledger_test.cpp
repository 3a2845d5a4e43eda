#include "record/site_ledger.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cerrno>

namespace kp::test {
namespace {

/// Counts calls down as the core does.
struct Subject {
  SiteLedger& ledger;
  std::int32_t countdown = 0;
  int backtraces = 0;

  void call() {
    if (countdown-- > 0) return;
    countdown = ledger.sample(this).calls_to_skip;
    ++backtraces;
  }

  /// The largest first.
  std::vector<double> shares() const {
    Sites sites = ledger.image().at(this);
    sites.scale_to(1);
    std::vector<double> all;
    for (const Sites::Site& site : sites.all()) all.push_back(site.calls);
    std::sort(all.rbegin(), all.rend());
    return all;
  }
};

class SiteSampling : public testing::Test {
 protected:
  CodeMap code_;
  SiteLedger ledger_{code_};
};

// The shares are random. Each bound here is at least six standard deviations wide.
TEST_F(SiteSampling, PlacesThatAlternateShareEqually) {
  Subject subject{ledger_};
  errno = EDOM;
  for (int step = 0; step < 1500; ++step) {
    subject.call();
    subject.call();
  }
  EXPECT_EQ(errno, EDOM);
  EXPECT_THAT(subject.shares(), testing::ElementsAre(testing::Lt(0.62), testing::Gt(0.38)));
  EXPECT_LT(subject.backtraces, 1100);
}

TEST_F(SiteSampling, ThinningTakesFewerBacktracesOfTheSamePlaces) {
  SiteLedger thinned(code_, /*rank=*/0, /*thinning=*/4);
  Subject subject{thinned};
  for (int step = 0; step < 1500; ++step) {
    subject.call();
    subject.call();
  }
  EXPECT_THAT(subject.shares(), testing::ElementsAre(testing::Lt(0.74), testing::Gt(0.26)));
  EXPECT_LT(subject.backtraces, 400);
}

TEST_F(SiteSampling, ThinningStillFindsAPlaceThatComesLate) {
  SiteLedger thinned(code_, /*rank=*/0, /*thinning=*/4);
  std::vector<Subject> subjects(10, Subject{thinned});
  for (Subject& subject : subjects) {
    for (int step = 0; step < 60; ++step) subject.call();
    for (int step = 0; step < 40; ++step) subject.call();
    EXPECT_THAT(subject.shares(),
                testing::ElementsAre(testing::_, testing::DoubleNear(0.4, 0.025)));
  }
}

TEST_F(SiteSampling, TheFirstCallsCountForNoMoreThanLaterOnes) {
  Subject subject{ledger_};
  for (int step = 0; step < 1000; ++step) subject.call();
  for (int step = 0; step < 9000; ++step) subject.call();
  EXPECT_THAT(subject.shares(), testing::ElementsAre(testing::_, testing::DoubleNear(0.1, 0.01)));
}

TEST_F(SiteSampling, AnotherThreadsFirstCallCountsOnce) {
  Subject subject{ledger_};
  for (int step = 0; step < 2000; ++step) subject.call();
  const int thread = 0;
  EXPECT_EQ(ledger_.sample(&subject, &thread).calls_to_skip, 0);
  EXPECT_THAT(subject.shares(), testing::ElementsAre(testing::_, testing::Lt(0.001)));
}

template <std::size_t... indices>
void call_from_many_places(Subject& subject, std::index_sequence<indices...> /*places*/) {
  ((static_cast<void>(indices), subject.call()), ...);
}

TEST_F(SiteSampling, ABusyPlaceIsKeptAfterManyRareOnes) {
  Subject subject{ledger_};
  call_from_many_places(subject, std::make_index_sequence<100>());
  for (int step = 0; step < 900; ++step) subject.call();
  EXPECT_THAT(subject.shares(), testing::SizeIs(65));
  EXPECT_NEAR(subject.shares()[0], 0.9, 0.01);
  EXPECT_NEAR(subject.shares()[1], 0.037, 0.001);  // The places that had no room.
}

TEST_F(SiteSampling, ManyQuickSubjectsSoonGetHardlyAnyBacktraces) {
  std::vector<Subject> subjects(200, Subject{ledger_});
  for (int step = 0; step < 3000; ++step) {
    for (Subject& subject : subjects) subject.call();
  }
  for (const Subject& subject : subjects) ASSERT_LT(subject.backtraces, 30);
}

TEST_F(SiteSampling, SubjectsThatComeOnceLeaveRoomForOneThatRecurs) {
  std::vector<Subject> once(12'000, Subject{ledger_});
  for (Subject& subject : once) subject.call();
  Subject recurring{ledger_};
  for (int step = 0; step < 40; ++step) recurring.call();
  EXPECT_LT(ledger_.image().size(), 10'100U);
  EXPECT_THAT(recurring.shares(), testing::ElementsAre(1.0));
}

}  // namespace
}  // namespace kp::test
