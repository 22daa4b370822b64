-- Visits every link of a store with the same chance. There are too many to build
-- the requests beforehand.
--
-- Arguments: the file of codes, end to end; their length; and a plan, which
-- gives the headers.

local codes, length, links
local tails = {}

function init(args)
  codes = assert(io.open(args[1], "rb")):read("*a")
  length = tonumber(args[2])
  links = #codes / length
  read_plan(args[3], nil, function(_, tail) tails[#tails + 1] = tail end)
  math.randomseed(os.time())
  prepared = os.clock()
end

function request()
  local at = math.random(0, links - 1) * length
  return "GET /" .. codes:sub(at + 1, at + length) .. tails[math.random(#tails)]
end
