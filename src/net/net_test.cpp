#include <arpa/inet.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <thread>

#include <gtest/gtest.h>

#include "base/big_endian.h"
#include "net/dial.h"
#include "net/frame_buffer.h"
#include "net/listener.h"
#include "net/testing/loop_fixture.h"

namespace keelson::net {
namespace {

Bytes bytes(std::string_view text) { return {text.begin(), text.end()}; }

std::string framed(std::string_view body) {
  Bytes prefix(length_prefix_size);
  store_big_endian(prefix.data(), static_cast<std::int32_t>(body.size()));
  return std::string(text_of(prefix)) + std::string(body);
}

// Feeds `stream` to a buffer in pieces of at most `step` bytes.
Result<std::vector<std::string>> cut(std::string_view stream, std::size_t step) {
  FrameBuffer buffer(mebibyte);
  std::vector<std::string> frames;
  while (!stream.empty()) {
    const auto space = buffer.space();
    const std::size_t count = std::min({step, space.size(), stream.size()});
    std::copy_n(stream.begin(), count, space.begin());
    stream.remove_prefix(count);
    buffer.add(count);
    while (const auto frame = TRY(buffer.take_frame())) frames.emplace_back(text_of(*frame));
  }
  return frames;
}

TEST(FrameBuffer, FindsTheSameFramesHoweverTheStreamIsCut) {
  const std::vector<std::string> frames{"one",
                                        "",
                                        std::string(8188, 'a'),
                                        std::string(300'000, 'b'),
                                        "two",
                                        std::string(20'000, 'c'),
                                        "three"};
  std::string stream;
  for (const auto& frame : frames) stream += framed(frame);
  for (const std::size_t step : {1, 3, 4096, 1'000'000}) EXPECT_EQ(cut(stream, step), frames);
}

TEST(FrameBuffer, DoesNotGrowOnAClaimAlone) {
  FrameBuffer buffer(100 * mebibyte);
  store_big_endian(buffer.space().data(), std::int32_t{100 * mebibyte});
  buffer.add(length_prefix_size);
  EXPECT_EQ(buffer.take_frame().value(), std::nullopt);
  EXPECT_LT(buffer.space().size(), 64 * kibibyte);
}

TEST(FrameBuffer, NamesWhatIsWrongWithALength) {
  const auto says = [](std::string_view stream, std::string_view word) {
    return cut(stream, 100).error().message.find(word) != std::string::npos;
  };
  EXPECT_TRUE(says("GET / HTTP/1.1\r\n", "HTTP"));
  EXPECT_TRUE(says("\x16\x03\x01\x02", "TLS"));
  EXPECT_TRUE(says("\xff\xff\xff\xff", "-1 bytes"));
  EXPECT_TRUE(says(framed(std::string(mebibyte + 1, 'x')), "1048577 bytes"));
}

using EventLoopTest = testing::LoopTest;

TEST_F(EventLoopTest, AnAlarmRingsOnceAtItsLastSetting) {
  std::vector<Instant> rings;
  const auto alarm = loop.make_alarm([&] { rings.push_back(loop.now()); });
  const Instant start = loop.now();
  alarm->set(start + 1h);
  alarm->set(start + 1ms);
  alarm->set(start + 20ms);
  run_until([&] { return !rings.empty(); });
  run_for(5ms);
  ASSERT_EQ(rings.size(), 1);
  EXPECT_GE(rings[0], start + 20ms);
}

TEST_F(EventLoopTest, AnAlarmThatIsOffOrDestroyedIsSilent) {
  const auto off = loop.make_alarm([] { ADD_FAILURE(); });
  auto destroyed = loop.make_alarm([] { ADD_FAILURE(); });
  off->set(loop.now());
  off->set(never);
  destroyed->set(loop.now());
  destroyed.reset();
  run_for(5ms);
}

TEST_F(EventLoopTest, RunsTasksFromOtherThreadsAndSignalHandlers) {
  int signals = 0;
  loop.on_signal(SIGUSR2, [&] { ++signals; });
  for (const int expected : {1, 2}) {
    const std::jthread other([&] { loop.post([] { std::raise(SIGUSR2); }); });
    run_until([&] { return signals == expected; });
  }
}

TEST_F(EventLoopTest, KeepsASignalForALoopThatIsNotRunning) {
  int signals = 0;
  loop.on_signal(SIGUSR2, [&] { ++signals; });
  {
    EventLoop other;
    other.on_signal(SIGUSR2, [] {});
    std::raise(SIGUSR2);
  }
  std::raise(SIGUSR2);
  loop.poll();
  EXPECT_EQ(signals, 2);
}

// A client that is independent of the code under test.
class RawClient {
 public:
  explicit RawClient(std::uint16_t port) : socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in to{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    connected = connect(socket_, reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0;
  }
  ~RawClient() { close(socket_); }

  void write(std::string_view text) const {
    ASSERT_EQ(send(socket_, text.data(), text.size(), 0), text.size());
  }

  // Reads what has arrived, and returns whether the server has closed.
  bool poll() {
    std::string chunk(mebibyte, 0);
    const ssize_t count = recv(socket_, chunk.data(), chunk.size(), MSG_DONTWAIT);
    if (count > 0) received.append(chunk, 0, count);
    return count == 0 || (count < 0 && errno != EAGAIN);
  }

  bool connected = false;
  std::string received;

 private:
  int socket_;
};

// Only the kernel may read it, so a test fails if its bytes pass through the process.
class KernelFile final : public ReadableFile {
 public:
  explicit KernelFile(std::string_view contents) : descriptor_(memfd_create("test", MFD_CLOEXEC)) {
    EXPECT_EQ(::write(descriptor_, contents.data(), contents.size()), contents.size());
  }
  ~KernelFile() override { close(descriptor_); }

  [[nodiscard]] Result<Bytes> read(std::uint64_t position, std::size_t count) const override {
    ADD_FAILURE() << count << " bytes at " << position << " were to be copied";
    return fail("only the kernel may read this file");
  }
  [[nodiscard]] std::optional<int> descriptor() const override { return descriptor_; }
  [[nodiscard]] std::uint64_t truncations() const override { return times_truncated; }

  std::uint64_t times_truncated = 0;

 private:
  int descriptor_;
};

class ListenerTest : public testing::LoopTest {
 protected:
  // Echoes each request, except those that tell it to do something else.
  void start(const ListenerLimits& limits = {}) {
    listener = listen(loop, {"127.0.0.1", 0}, limits, [this](const Channel& channel) {
                 EXPECT_EQ(channel.peer().host, "127.0.0.1");
                 return [this](Bytes frame, Responder responder) {
                   ++requests;
                   if (text_of(frame) == "hold") return void(held = std::move(responder));
                   if (text_of(frame) == "drop") return;
                   if (text_of(frame) == "skip") return responder.skip();
                   if (text_of(frame) == "big") frame.resize(big);
                   responder.send(std::move(frame));
                 };
               }).value();
  }

  void expect_reply(RawClient& client, const std::string& expected) {
    run_until([&] { return client.poll() || client.received.size() >= expected.size(); });
    EXPECT_EQ(std::exchange(client.received, {}), expected);
  }

  static constexpr std::size_t big = 32 * mebibyte;  // More than the kernel buffers.
  std::unique_ptr<Listener> listener;
  std::optional<Responder> held;
  int requests = 0;
};

TEST_F(ListenerTest, AnswersPipelinedRequestsInOrder) {
  start();
  RawClient client(listener->port());
  std::string stream;
  for (int i = 0; i < 2000; ++i) stream += framed(std::to_string(i));
  client.write(stream);
  expect_reply(client, stream);
}

TEST_F(ListenerTest, HoldsTheNextRequestUntilTheFirstIsAnswered) {
  start();
  RawClient client(listener->port());
  client.write(framed("hold") + framed("next"));
  run_until([&] { return held.has_value(); });
  run_for(5ms);
  EXPECT_EQ(requests, 1);
  held->send(bytes("late"));
  expect_reply(client, framed("late") + framed("next"));
}

TEST_F(ListenerTest, GoesOnToTheNextRequestAfterOneWithNoResponse) {
  start();
  RawClient client(listener->port());
  client.write(framed("skip") + framed("skip") + framed("next"));
  expect_reply(client, framed("next"));
}

TEST_F(ListenerTest, SendsRangesOfFilesInPlaceWithoutReadingThem) {
  std::string contents;
  for (int i = 0; contents.size() < big + 10; ++i) contents += std::to_string(i);
  const auto file = std::make_shared<KernelFile>(contents);
  start();
  RawClient client(listener->port());
  client.write(framed("hold") + framed("next"));
  run_until([&] { return held.has_value(); });

  // First in the frame, then two that touch, then last.
  held->send(
      Frame(bytes("<>"),
            {{0, {file, 1, 2}}, {1, {file, 10, big}}, {1, {file, 0, 3}}, {2, {file, 7, 1}}}));
  run_for(5ms);  // The socket fills.
  const std::string expected = framed("12<" + contents.substr(10, big) + "012>7") + framed("next");
  run_until([&] { return client.poll() || client.received.size() >= expected.size(); });
  EXPECT_TRUE(client.received == expected);  // Too long to print.
}

TEST_F(ListenerTest, ClosesTheConnectionIfAFileEndsBeforeItsRange) {
  start();
  RawClient client(listener->port());
  client.write(framed("hold"));
  run_until([&] { return held.has_value(); });
  held->send(Frame(bytes("<>"), {{1, {std::make_shared<KernelFile>("cut"), 0, 9}}}));
  run_until([&] { return client.poll(); });
  EXPECT_EQ(client.received.substr(length_prefix_size), "<cut");
}

TEST_F(ListenerTest, SendsNoMoreOfAFileThatHasBeenTruncatedAndWrittenAgain) {
  start();
  RawClient client(listener->port());
  client.write(framed("hold"));
  run_until([&] { return held.has_value(); });
  const auto file = std::make_shared<KernelFile>(std::string(big, 'x'));
  held->send(Frame(bytes("<>"), {{1, {file, 0, big}}}));
  run_for(5ms);  // The socket fills.
  ++file->times_truncated;
  run_until([&] { return client.poll(); });
  EXPECT_LT(client.received.size(), big);
}

TEST_F(ListenerTest, ABadOrDroppedRequestClosesOnlyItsOwnConnection) {
  start({.frame_bytes_max = 10});
  RawClient bystander(listener->port());
  for (const std::string& request : {framed("drop"), framed("eleven long"), std::string("GET /")}) {
    RawClient client(listener->port());
    client.write(request);
    run_until([&] { return client.poll(); });
    EXPECT_EQ(client.received, "");
  }
  bystander.write(framed("ten long.."));
  expect_reply(bystander, framed("ten long.."));
}

TEST_F(ListenerTest, PastItsBudgetTheSlowestPeerGoesAndNobodyWaits) {
  start({.bytes_in_flight_max = big + 100'000});
  RawClient trickling(listener->port());
  trickling.write(framed(std::string(mebibyte, 'x')).substr(0, 120'000));
  run_for(50ms);
  ASSERT_FALSE(trickling.poll());

  RawClient deaf(listener->port());
  deaf.write(framed("big"));
  run_until([&] { return trickling.poll(); });

  RawClient reading(listener->port());
  reading.write(framed("big"));
  run_until([&] { return reading.poll() || reading.received.size() == length_prefix_size + big; });
  EXPECT_EQ(reading.received.size(), length_prefix_size + big);
  run_until([&] { return deaf.poll(); });
  EXPECT_LT(deaf.received.size(), big);
}

TEST_F(ListenerTest, AResponderMayOutliveItsListener) {
  start();
  RawClient client(listener->port());
  client.write(framed("hold"));
  run_until([&] { return held.has_value(); });
  listener.reset();
  held->send(bytes("late"));
  run_until([&] { return client.poll(); });
  EXPECT_EQ(client.received, "");
}

TEST_F(ListenerTest, ClosesAnIdleConnectionButNotOneThatWaitsForUs) {
  start({.idle_timeout = 50ms});
  RawClient waiting(listener->port());
  waiting.write(framed("hold"));
  run_until([&] { return held.has_value(); });
  RawClient idle(listener->port());
  run_until([&] { return idle.poll(); });
  held->send(bytes("late"));
  expect_reply(waiting, framed("late"));
}

TEST_F(ListenerTest, FlushWaitsForAResponseThatIsBeingWritten) {
  start();
  RawClient client(listener->port());
  client.write(framed("big"));
  run_until([&] { return requests == 1; });

  bool gave_up = false;
  listener->flush(loop.now() + 5ms, [&] { gave_up = true; });
  run_until([&] { return gave_up; });

  listener->flush(never, [&] { listener.reset(); });
  run_until([&] { return client.poll(); });
  EXPECT_EQ(client.received.size(), length_prefix_size + big);
}

TEST_F(ListenerTest, AtItsLimitClosesASilentConnectionOrElseTheNewOne) {
  start({.connections_max = 1});
  RawClient silent(listener->port());
  RawClient asking(listener->port());
  run_until([&] { return silent.poll(); });
  asking.write(framed("first"));
  expect_reply(asking, framed("first"));
  RawClient late(listener->port());
  run_until([&] { return late.poll(); });
  EXPECT_FALSE(asking.poll());
}

TEST_F(ListenerTest, ExplainsABusyPort) {
  start();
  const auto second = listen(loop, {"localhost", listener->port()}, {}, nullptr);
  ASSERT_FALSE(second);
  EXPECT_NE(second.error().message.find("in use"), std::string::npos) << second.error().message;
}

TEST_F(ListenerTest, RefusesConnectionsBetweenBindAndOpen) {
  listener = net::bind(loop, {"127.0.0.1", 0}, {}, [](const Channel&) {
               return [](Bytes frame, Responder responder) { responder.send(std::move(frame)); };
             }).value();
  EXPECT_FALSE(RawClient(listener->port()).connected);
  ASSERT_TRUE(listener->open());
  RawClient client(listener->port());
  client.write(framed("open"));
  expect_reply(client, framed("open"));
}

TEST_F(ListenerTest, IsDialledByNameUntilItStops) {
  start();
  const auto dial_it = [&, port = listener->port()] {
    std::optional<LinkResult<std::unique_ptr<Channel>>> outcome;
    const auto attempt = dial(loop, {"localhost", port}, mebibyte,
                              [&](auto result) { outcome = std::move(result); });
    run_until([&] { return outcome.has_value(); });
    return std::move(outcome).value();
  };
  EXPECT_TRUE(dial_it());
  listener.reset();
  EXPECT_EQ(dial_it().error().fault, LinkFault::refused);
}

}  // namespace
}  // namespace keelson::net
