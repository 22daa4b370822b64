-- Shortens a new URL with each request. No request may be sent twice, so it is
-- built beforehand but for a serial number of fixed width.
--
-- Arguments: the key, and a URL that no other round uses.

local head, tail
local serial = 1000000000

function init(args)
  local headers = { ["Authorization"] = "Bearer " .. args[1], ["Content-Type"] = "application/json" }
  local body = '{"longURL":"' .. args[2] .. serial .. '"}'
  head, tail = wrk.format("POST", "/api/v1/links", headers, body):match('^(.*)' .. serial .. '("})$')
  prepared = os.clock()
end

function request()
  serial = serial + 1
  return head .. serial .. tail
end

function response(status)
  if status ~= 201 then
    wrong = wrong + 1
  end
end
