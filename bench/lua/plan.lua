-- Comes before the scripts of visits. A plan has lines of "agent USER-AGENT" and
-- "header NAME: VALUE", and then lines of "PATH AGENT-NUMBER ADDRESS [REFERRER]".

-- read_plan passes keep each visit's path, and all of its request that follows the path.
local function read_plan(file, further_header, keep)
  local agents, headers = {}, further_header and "\r\n" .. further_header or ""
  for line in io.lines(file) do
    local path, agent, address, referrer = line:match("^(/%S+) (%d+) (%S+) (.*)")
    if path then
      keep(path, " HTTP/1.1\r\nHost: " .. wrk.headers["Host"]
        .. "\r\nX-Forwarded-For: " .. address
        .. "\r\nUser-Agent: " .. agents[tonumber(agent)]
        .. (referrer ~= "" and "\r\nReferer: " .. referrer or "")
        .. headers .. "\r\n\r\n")
    elseif line:match("^header ") then
      headers = headers .. "\r\n" .. line:match("^header (.*)")
    else
      agents[#agents + 1] = line:match("^agent (.*)")
    end
  end
end

