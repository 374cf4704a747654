#!lua flags=no-writes
-- Returns those of the commands in ARGV that this user may not run on KEYS[1]. Runs none of them.

local denied = {}
for _, call in ipairs(ARGV) do
  local words = {}
  for word in string.gmatch(call, '%S+') do
    words[#words + 1] = word == 'key' and KEYS[1] or word
  end
  if not redis.acl_check_cmd(unpack(words)) then
    denied[#denied + 1] = words[1]
  end
end
return denied
