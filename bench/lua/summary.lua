-- Comes before every script. A script sets the globals below in its thread, and
-- done prints the round as one line of JSON.

-- os.clock() when the script finished preparing, which is not charged to the round.
prepared = 0
-- Answers that the script found wrong, beyond those that wrk counts as errors.
wrong = 0

local worker

function setup(thread)
  worker = thread
end

function done(summary, latency)
  local e = summary.errors
  io.write(string.format(
    '\n{"requests":%d,"micros":%d,"p99Micros":%d,"clientSeconds":%f,"socketErrors":%d,"wrongAnswers":%d}\n',
    summary.requests, summary.duration, latency:percentile(99), os.clock() - worker:get("prepared"),
    e.connect + e.read + e.write + e.timeout, math.max(e.status, worker:get("wrong"))))
end
