-- Goes round a plan of visits. Every request is built beforehand and no answer is
-- handed to Lua, so that wrk stays faster than the server.
--
-- Arguments: the plan's file, and any further header. The plan has lines of
-- "agent USER-AGENT", and then lines of "PATH AGENT-NUMBER [REFERRER]".

local requests, count, at = {}, 0, 0

function init(args)
  local agents = {}
  for line in io.lines(args[1]) do
    local path, agent, referrer = line:match("^(/%S+) (%d+) (.*)")
    if path then
      count = count + 1
      requests[count] = "GET " .. path .. " HTTP/1.1\r\nHost: " .. wrk.headers["Host"]
        .. "\r\nUser-Agent: " .. agents[tonumber(agent)]
        .. (referrer ~= "" and "\r\nReferer: " .. referrer or "")
        .. (args[2] and "\r\n" .. args[2] or "") .. "\r\n\r\n"
    else
      agents[#agents + 1] = line:match("^agent (.*)")
    end
  end
  collectgarbage()
  prepared = os.clock()
end

function request()
  at = at % count + 1
  return requests[at]
end
