-- Unprepared, because sysbench 1.0 cuts a prepared PostgreSQL parameter at 256 characters.
local letters = string.rep("@", 1024)

function thread_init()
  connection = sysbench.sql.driver():connect()
end

function event()
  connection:query("INSERT INTO notes (body) VALUES ('" .. sysbench.rand.string(letters) .. "')")
end
