-- Visits every link of a store with the same chance. There are too many to build
-- the requests beforehand.
--
-- Arguments: the file of codes, end to end; their length; and a plan as visits.lua
-- reads it, which gives the headers.

local codes, length, links
local tails = {}

function init(args)
  codes = assert(io.open(args[1], "rb")):read("*a")
  length = tonumber(args[2])
  links = #codes / length
  local agents = {}
  for line in io.lines(args[3]) do
    local agent, referrer = line:match("^/%S+ (%d+) (.*)")
    if agent then
      tails[#tails + 1] = " HTTP/1.1\r\nHost: " .. wrk.headers["Host"]
        .. "\r\nUser-Agent: " .. agents[tonumber(agent)]
        .. (referrer ~= "" and "\r\nReferer: " .. referrer or "") .. "\r\n\r\n"
    else
      agents[#agents + 1] = line:match("^agent (.*)")
    end
  end
  math.randomseed(os.time())
  prepared = os.clock()
end

function request()
  local at = math.random(0, links - 1) * length
  return "GET /" .. codes:sub(at + 1, at + length) .. tails[math.random(#tails)]
end
