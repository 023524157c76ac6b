CASE
  /* discount: 15% is 15 */
  /* Cells that the model does not accept */
  WHEN "discount" NOT IN (-999) AND (("discount" * 0 <> 0 AND NOT ISNAN("discount")) OR (ABS("discount"::DOUBLE) >= 9007199254740992 AND TRY_CAST("discount" AS HUGEINT) <> TRY_CAST("discount"::DOUBLE AS HUGEINT))) THEN NULL
  WHEN ("mass" * 0 <> 0 AND NOT ISNAN("mass")) OR (ABS("mass"::DOUBLE) >= 9007199254740992 AND TRY_CAST("mass" AS HUGEINT) <> TRY_CAST("mass"::DOUBLE AS HUGEINT)) THEN NULL
  WHEN "day" IS NULL OR CAST("day" AS DATE) NOT BETWEEN CAST('0001-01-01' AS DATE) AND CAST('9999-12-31' AS DATE) THEN NULL
  /* The decision */
  WHEN "discount" NOT IN (-999) AND "discount" > 20 AND NOT ISNAN("discount") AND ("mass" <= 5 OR "mass" IS NULL OR ISNAN("mass")) AND CAST("day" AS DATE) >= CAST('2024-03-01' AS DATE) AND "gene"::TEXT COLLATE "C" = 'Aa' THEN 'yes'
  ELSE 'no'
END
