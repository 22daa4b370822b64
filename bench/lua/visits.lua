-- Goes round a plan of visits. Every request is built beforehand and no answer is
-- handed to Lua, so that wrk stays faster than the server.
--
-- Arguments: the plan's file, and any further header.

local requests, count, at = {}, 0, 0

function init(args)
  read_plan(args[1], args[2], function(path, tail)
    count = count + 1
    requests[count] = "GET " .. path .. tail
  end)
  collectgarbage()
  prepared = os.clock()
end

function request()
  at = at % count + 1
  return requests[at]
end
